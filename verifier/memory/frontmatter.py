"""Frontmatter, read line by line: agents write much that a YAML parser rejects or shortens."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from verifier.lazy_regex import lazy
from verifier.memory.limits import MAX_FRONTMATTER_LINES, MAX_NESTING
from verifier.model import Frontmatter

_KEY = lazy(r"""(\s*)["']?([\w.-]+)["']?\s*(?::(?!//)|：)(.*)""")
_PLAIN_ENTRY = lazy(r"( *)[\w-]+:(?: +(.*))?")
_SAFE_VALUE = lazy(r"""\w.*|"(?:[^"\\]|\\["\\])*"|'[^']*'|\[[\w ,./-]*\]""")
_BLOCK_MARK = lazy(r"[|>][+\-\d]{0,2}")
_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "„": "“"}


@dataclass(slots=True)
class Field:
    parts: list[str]
    lines: list[int]

    @property
    def value(self) -> str:
        parts = self.parts[1:] if _BLOCK_MARK.fullmatch(self.parts[0]) else self.parts
        text = " ".join(part for part in parts if part)
        if len(text) > 1 and _QUOTES.get(text[0]) == text[-1]:
            return text[1:-1].replace('\\"', '"').strip()
        return "" if text in ("~", "null") else text


class Block(NamedTuple):
    first_line: int  # of `lines`
    lines: list[str]
    closed: bool


def parse(text: str) -> Frontmatter:
    block = _block(text)
    if block is None:
        return Frontmatter()
    found = _fields(block)
    values = {key: field.value or None for key, field in found.items()}
    return Frontmatter(
        present=True,
        end_line=block.first_line + len(block.lines) - (not block.closed),
        error=_yaml_error(block) if block.closed else "the closing --- is missing",
        name=values.get("name"),
        type=_without_comment(values.get("type")).lower() or None,
        description=values.get("description"),
        description_lines=tuple(found["description"].lines) if values.get("description") else (),
        modified=_timestamp(_without_comment(values.get("modified"))),
    )


def fields(text: str) -> dict[str, Field]:
    """Keys on top or under `metadata:`, in lower case."""
    block = _block(text)
    return _fields(block) if block else {}


def _block(text: str) -> Block | None:
    body = text.lstrip()
    if not body.startswith("---"):
        return None
    opening, *lines = body.split("\n", MAX_FRONTMATTER_LINES + 1)[: MAX_FRONTMATTER_LINES + 1]
    if opening.rstrip() != "---":
        return None
    first_line = text.count("\n", 0, len(text) - len(body)) + 2
    end = next((n for n, line in enumerate(lines) if line.rstrip() in ("---", "...")), None)
    entries = [line for line in lines[:end] if line.strip() and not line.startswith("#")]
    if end != 0 and not (entries and _KEY.match(entries[0])):
        return None  # a horizontal rule
    keys = next((n for n, line in enumerate(lines) if not _continues_block(line)), len(lines))
    if end is not None and not _holds_prose(lines[keys:end]):
        return Block(first_line, lines[:end], closed=True)
    return Block(first_line, lines[:keys], closed=False) if keys else None


def _continues_block(line: str) -> bool:
    return bool(line.strip()) and bool(line.startswith((" ", "\t", "- ")) or _KEY.match(line))


def _holds_prose(lines: list[str]) -> bool:
    """A paragraph after a blank line: the `---` further down is a rule in the body."""
    blank = next((n for n, line in enumerate(lines) if not line.strip()), len(lines))
    return any(
        line.strip() and line[0] != "#" and not _continues_block(line) for line in lines[blank:]
    )


def _fields(block: Block) -> dict[str, Field]:
    top: dict[str, Field] = {}
    nested: dict[str, Field] = {}
    current: Field | None = None
    indent, in_metadata = 0, False
    for number, line in enumerate(block.lines, block.first_line):
        if not line.strip() or line.startswith("#"):
            continue
        entry = _KEY.match(line)
        slipped = entry and len(entry[1]) == indent + 1 and entry[2] in ("description", "type")
        if entry and (current is None or len(entry[1]) <= indent or slipped):
            indent, key = indent if slipped else len(entry[1]), entry[2].lower()
            in_metadata = key == "metadata" or (in_metadata and indent > 0)
            current = Field([entry[3].strip()], [number])
            if key == "metadata":
                nested.update(_inline_fields(current))
                current = None
            else:
                (nested if in_metadata else top)[key] = current
        elif current is not None:
            current.parts.append(line.strip())
            current.lines.append(number)
    return nested | {key: field for key, field in top.items() if field.value or key not in nested}


def _inline_fields(mapping: Field) -> dict[str, Field]:
    entries = map(_KEY.match, mapping.parts[0].strip("{}").split(","))
    return {
        entry[2].lower(): Field([entry[3].strip()], mapping.lines) for entry in entries if entry
    }


def _without_comment(value: str | None) -> str:
    return (value or "").partition(" #")[0].strip().strip("\"'")


def _timestamp(value: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _yaml_error(block: Block) -> str | None:
    """Plain `key: value` lines are judged here, which spares most runs the import of PyYAML."""
    indents = {0}
    for number, line in enumerate(block.lines, block.first_line):
        entry = _PLAIN_ENTRY.fullmatch(line.rstrip(" "))
        if not entry or len(entry[1]) not in indents or not line.isprintable():
            return _parser_error(block)
        indent, value = len(entry[1]), entry[2]
        if value and not _SAFE_VALUE.fullmatch(value):
            return _parser_error(block)
        if value and value[0] not in "\"'[" and ": " in value.partition(" #")[0] + " ":
            return f'the value on line {number} holds ": " and needs quotes'
        indents = {0, indent} if value or indent else {0, 2}
    return None


def _parser_error(block: Block) -> str | None:
    import yaml

    depth = 0
    try:
        # Events only: nothing is built, so aliases cannot multiply.
        for event in yaml.parse(
            "\n".join(block.lines), getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        ):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                return f"it is nested more than {MAX_NESTING} deep"
    except yaml.MarkedYAMLError as error:
        line = block.first_line + (error.problem_mark.line if error.problem_mark else 0)
        return f"{error.problem} on line {min(line, block.first_line + len(block.lines) - 1)}"
    except yaml.YAMLError:
        return "it holds a control character"
    return None
