"""`automated-noise`: machine output in a file that is loaded every time."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.health.survey import Finding, Survey, counted
from verifier.memory import prose
from verifier.memory.discovery import import_target
from verifier.memory.load import real_path
from verifier.model import Note, Role

# Literal strings that a program prints and a person does not write.
MARKERS = (
    "# verify-memory audit log",
    "# verify-memory report",
    "Generated for people. Do not load or import this file",
    "<!-- verify-memory",
    "[verify-memory]",
    "[cron]",
    "[CRON]",
    " CRON[",
)


def find(survey: Survey) -> Iterator[Finding]:
    markers = (*MARKERS, *survey.settings.noise_markers)
    for note in survey.notes:
        if note.always_loaded:
            yield from _marked_lines(note, markers)
        if note.always_loaded or note.role is Role.INSTRUCTIONS:
            yield from _imported_output(note, survey)


def _marked_lines(note: Note, markers: tuple[str, ...]) -> Iterator[Finding]:
    for marker in markers:
        if marker not in note.text:
            continue
        lines = enumerate(note.text.split("\n"), 1)
        numbers = [n for n, line in lines if marker in line and _is_printed(marker, line)]
        if numbers:
            message = (
                f'{counted(len(numbers), "line")} of script output, marked "{marker.strip()}"; '
                "the agent reads this as current in every session"
            )
            yield Finding(note, "automated-noise", numbers[0], message, marker)


def _is_printed(marker: str, line: str) -> bool:
    """Not quoted in backticks, and not a link's label."""
    return marker in prose.without_code(line).replace(marker + "(", "") or "`" in marker


def _imported_output(note: Note, survey: Survey) -> Iterator[Finding]:
    settings = survey.settings
    ours = [real_path(folder) for folder in (settings.state_dir, settings.cache_dir) if folder]
    for number, written in prose.imports(note):
        target = real_path(import_target(note, written, settings))
        is_output = target.name in ("audit-log.md", "report.md", "annotations.json")
        if any(map(target.is_relative_to, ours)) or (
            is_output and "verify-memory" in target.parts[-3:-1]
        ):
            message = (
                f"imports verify-memory's own output ({written}); "
                "the agent would read old findings as current"
            )
            yield Finding(note, "automated-noise", number, message, written)
