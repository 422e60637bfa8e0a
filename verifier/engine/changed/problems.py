"""`code-changed`: one problem for each passage whose subject lost what the passage says of it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from verifier.engine.changed import literals, replaced, terms, vanished
from verifier.engine.changed.extracted import extracted
from verifier.engine.changed.loss import Loss, commits_behind, hunks_behind, loss_in
from verifier.engine.changed.sizes import outgrown
from verifier.engine.changed.subjects import TOLD_OF_TODAY, has_namesake, holds_today, subject_of
from verifier.engine.passages import Located
from verifier.identity import stable_id
from verifier.lazy_regex import lazy
from verifier.masking.results import secrets_of
from verifier.memory.passages import Passage, Style
from verifier.memory.wording import plain_words
from verifier.model import Commit, Grounds, Kind, Note, Problem, Result, Role, Verdict
from verifier.reading.stance.titles import date_in
from verifier.reading.values import stated_value
from verifier.repo import lookups
from verifier.resolve.context import Context

CODE = "code-changed"
LEAST_SCORE = 0.35
_INHERITED = 0.8  # of the score, when only its heading or its parent item names the subject
_SAME_SITTING = 4 * 3600  # seconds: work is often described first and committed afterwards
_FEWEST_WORDS = 2  # beside the names, for a sentence to describe anything
_MOST_SUBJECTS = 12
_MOST_PROBLEMS = 100  # of one note
_COMMITS_KEPT = 5
_NAMED = 3  # commits or words, in a message
_NAMES = lazy(r"`[^`]*`|[\w./]*(?:[_./]\w|[a-z][A-Z])[\w./]*", re.ASCII)
_LABEL = lazy(r"^[^`:]{1,40}:\**(?= `)")
_WORD = lazy(r"[A-Za-zÀ-ÿЀ-ӿ]{2,}|[\u3040-\ud7a3]{2}")


class _Statement(NamedTuple):
    """A passage, or one line of a block of code."""

    line: int
    text: str
    since: float
    own: list[Result]
    inherited: list[Result]


def spellings_in(note: Note) -> set[str]:
    """What the word indexes will be asked for. They store it, so it holds no secret."""
    secrets = secrets_of(note.text).lines
    text = "\n".join(line for n, line in enumerate(note.text.split("\n"), 1) if n not in secrets)
    return set().union(*(each.spellings_in(text) for each in (literals, replaced, vanished)))


def problems(
    note: Note, passages: Sequence[Located], results: Sequence[Result], context: Context
) -> list[Problem]:
    if context.repository is None or note.is_draft or note.role is Role.DIARY:
        return []
    found = []
    for statement in _statements(note, passages, results, context):
        lookups.check_time()
        if losses := sorted(_losses(statement, context), key=lambda loss: -loss.score):
            found.append((statement, losses))
    found.sort(key=lambda each: -each[1][0].score)
    seen: Counter[tuple[str, ...]] = Counter()
    return [
        _problem(
            note, _identity(note, statement, losses, seen, context), statement, losses, context
        )
        for statement, losses in sorted(found[:_MOST_PROBLEMS], key=lambda each: each[0].line)
    ]


def _statements(
    note: Note, passages: Sequence[Located], results: Sequence[Result], context: Context
) -> Iterator[_Statement]:
    on_line: dict[int, list[Result]] = defaultdict(list)
    for result in results:
        on_line[result.claim.line].append(result)
    within = {
        each.passage: [r for line in range(each.line, each.end_line + 1) for r in on_line[line]]
        for each in passages
    }
    secrets, confirmed = secrets_of(note.text), context.recall.confirmed.get(note.file)
    for passage, first, _, written in passages:
        is_dated = passage.style is not Style.FENCE and terms.DATE.search(passage.text)
        if is_dated or any(date_in(heading.text) for heading in passage.headings):
            continue  # the record of one day
        since = written.date.timestamp() + _SAME_SITTING * (written.source != "blame")
        since = max(since, confirmed.timestamp() if confirmed else 0)
        lines = list(enumerate(passage.text.strip().split("\n"), first))
        lines = [(n, secrets.mask(text, n) if secrets.lines else text) for n, text in lines]
        if passage.style is Style.FENCE:
            yield from (_Statement(n, text, since, on_line[n], []) for n, text in lines)
        else:
            text = "\n".join(text for _, text in lines)
            yield _Statement(first, text, since, within[passage], _inherited(passage, within))


def _inherited(passage: Passage, within: dict[Passage, list[Result]]) -> list[Result]:
    for above in (passage.lead, *passage.headings[-1:]):
        if above and (results := within.get(above)):
            return results
    return []


def _losses(statement: _Statement, context: Context) -> Iterator[Loss]:
    _, text, since, own, _ = statement
    said = terms.of_passage(text, _judged_alone(own))
    yield from _in_subjects(statement, said, context)
    for result in filter(holds_today, own[:_MOST_SUBJECTS]):
        if loss := outgrown(result, text, since, context):
            yield loss
    # What the kinds looked for and judged is not judged again.
    judged = " ".join(r.claim.text for r in own if r.evidence.verdict is not Verdict.UNKNOWN)
    prose = {key: term for key, term in said.items() if term.text not in judged}
    yield from vanished.vanished(text, prose, since, context)
    yield from literals.dropped(text, own, since, context)
    yield from replaced.replaced(text, own, since, context)


def _in_subjects(
    statement: _Statement, said: Mapping[str, terms.Term], context: Context
) -> Iterator[Loss]:
    candidates = [(result, 1.0) for result in statement.own]
    candidates += [(result, _INHERITED) for result in statement.inherited]
    places: set[str | None] = set()
    for result, share in candidates:
        if result.evidence.found_at in places or len(places) == _MOST_SUBJECTS:
            continue
        if (subject := subject_of(result, statement.since, context)) is None:
            continue
        places.add(result.evidence.found_at)
        if subject.definition and share == 1 and not _describes(result.claim.sentence):
            continue
        code = context.repo.code
        loss = loss_in(subject, said, code)
        pairs = {key for key, term in said.items() if " " in term.text}  # hidden by their words
        if loss and loss.lost and (moved := extracted(subject, {*loss.lost, *pairs}, code)):
            loss = loss_in(subject, {k: term for k, term in said.items() if k not in moved}, code)
            loss = loss if loss and loss.lost else None
        if loss is None or not (loss.lost or _is_all_about(result, statement.text, said)):
            continue
        if loss.score * share >= LEAST_SCORE and not has_namesake(subject, context):
            yield loss._replace(score=loss.score * share)


def _is_all_about(result: Result, text: str, said: Mapping[str, terms.Term]) -> bool:
    """A rewrite that took none of its words counts only where the passage opens with the name,
    and goes on in plain words that we could have compared."""
    opening, name, _ = text.partition(result.claim.text)
    sorts = {term.sort for term in said.values() if term.text not in name}
    return (
        bool(name)
        and len(_WORD.findall(opening)) <= 1
        and terms.WORD in sorts
        and terms.NAME not in sorts
    )


def _judged_alone(results: Sequence[Result]) -> Iterator[str]:
    """A name that holds somewhere may still have left the file that the passage puts it in."""
    for claim, evidence in ((result.claim, result.evidence) for result in results):
        is_finding = evidence.verdict in (Verdict.STALE, Verdict.SUSPECT)
        is_place = claim.kind in (Kind.PATH, Kind.LINK, Kind.COMMAND)
        if is_finding or is_place or claim.stance not in TOLD_OF_TODAY:
            yield claim.text
        if is_finding and claim.kind is Kind.VALUE and (value := stated_value(claim)):
            yield value


def _describes(sentence: str) -> bool:
    """A list of names stays true whatever happens inside them."""
    prose, names = _NAMES.subn(" ", _LABEL.sub("", sentence))
    return len(_WORD.findall(prose)) >= max(_FEWEST_WORDS, names)


def _identity(
    note: Note,
    statement: _Statement,
    losses: Sequence[Loss],
    seen: Counter[tuple[str, ...]],
    context: Context,
) -> str:
    """The first passage on a rewritten definition goes by that, and any other by its own words."""
    for loss in losses:
        if loss.is_rewrite and (definition := loss.subject.definition):
            key: tuple[str, ...] = (loss.subject.path, definition.owner, definition.name)
            if key not in seen:
                seen[key] = 1
                return stable_id(context.project.key, note.file, CODE, *key)
    key = (losses[0].subject.path, stable_id(*plain_words(statement.text)))
    seen[key] += 1
    return stable_id(context.project.key, note.file, CODE, *key, seen[key])


def _problem(
    note: Note, id: str, statement: _Statement, losses: Sequence[Loss], context: Context
) -> Problem:
    loss, code, secrets = losses[0], context.repo.code, secrets_of(note.text)
    claim, path, definition, _ = loss.subject

    def masked(text: str) -> str:
        return secrets.mask(text, 0)

    changes = commits_behind(loss, code)
    commits = [c._replace(subject=masked(c.subject)) for x in changes if (c := x.revision.commit)]
    # The first is what other notes are searched for, so a name goes before a plain word.
    words = [t.text for t in sorted(loss.lost.values(), key=lambda term: term.sort == terms.WORD)]
    lines = note.text.split("\n")[statement.line - 1 :][: statement.text.count("\n") + 1]
    places = ((n, w) for w in words for n, text in enumerate(lines, statement.line) if w in text)
    line, text = next(places, (claim.line if claim and not words else statement.line, ""))
    about = f"{definition.name} ({path}:{definition.line})" if definition else path
    quoted = [f'"{word}"' for word in words]
    happened = loss.happened or (f"lost {_listed(quoted)}" if words else "was rewritten")
    message = f"{about} {happened} after this was written, in {_listed(_named(commits))}"
    grounds = Grounds(
        masked(definition.name if definition else path),
        text,
        round(loss.score, 2),
        tuple(commits[:_COMMITS_KEPT]),
        tuple(hunk._replace(diff=masked(hunk.diff)) for hunk in hunks_behind(loss, code)),
        loss.suggestion,
    )
    return Problem(id, CODE, line, masked(message), grounds)


def _named(commits: Sequence[Commit]) -> list[str]:
    return [f'{commit.id[:7]} ("{commit.subject}")' for commit in commits]


def _listed(items: Sequence[str]) -> str:
    more = len(items) - _NAMED
    return ", ".join(items[:_NAMED]) + (f" and {more} more" if more > 0 else "")
