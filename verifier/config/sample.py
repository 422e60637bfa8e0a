"""The commented sample: `python -m verifier.config.sample > config/config.toml`."""

from __future__ import annotations

import json
import textwrap
from dataclasses import MISSING, Field
from typing import Any

from verifier.config import REPOSITORY_FILE
from verifier.config.reading import options
from verifier.settings import ProjectSettings

_HEADER = """\
## Configuration for verify-memory. Every key is optional: remove the "# " to set one.
## Save it as ~/.config/verify-memory/config.toml, or pass it with --config.
## Relative paths start from this file's folder.
"""


def render() -> str:
    plain = options()
    projects = plain.pop("projects")  # a table has to come last
    blocks = [_HEADER, *map(_block, plain.values())]
    entries = "".join(map(_block, options(ProjectSettings).values()))
    blocks.append(f"## {projects.metadata['help']}\n# [[projects]]\n{entries}")
    return "\n".join(blocks)


def _block(option: Field[Any]) -> str:
    notes = [option.metadata["help"]]
    if "choices" in option.metadata:
        notes.append(f"Values: {', '.join(option.metadata['choices'])}.")
    if option.metadata.get("in_repository"):
        notes.append(f"Also allowed in {REPOSITORY_FILE}.")
    value = option.metadata["example"]
    if value is None:
        default = option.default if option.default_factory is MISSING else option.default_factory()
        value = _toml(default)
    else:
        notes.append("For example:")
    lines = textwrap.wrap(" ".join(notes), 96, break_on_hyphens=False)
    return "".join(f"## {line}\n" for line in lines) + f"# {option.name} = {value}\n"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


if __name__ == "__main__":
    print(render(), end="")
