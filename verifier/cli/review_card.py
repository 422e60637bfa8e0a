"""How `review` draws a card, the code's diff, and what an answer changed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from verifier.audit.entries import HunkEntry
from verifier.edit import plans
from verifier.edit.cards import Card, Spot, findings_of
from verifier.edit.findings import Finding
from verifier.edit.page import Page, Patch
from verifier.edit.plans import Plan
from verifier.masking import mask
from verifier.memory.passages import Span, Style
from verifier.report import diffs, explanation, words
from verifier.report.document import Document
from verifier.report.escape import plain
from verifier.report.formats import text
from verifier.report.formats.text import Look
from verifier.report.ranking import confidence

_TONES = {"-": "stale", "+": "fresh"}


def card_lines(card: Card, position: str, document: Document, look: Look) -> Iterator[str]:
    today, first = document["checked_at"], card.spots[0]
    if len(document["projects"]) > 1:
        position += f" {words.short_path(first.note['project'])}"
    commit = card.cause["commit"] if card.cause else None
    title = words.in_commit(commit, today).removeprefix("in ") if commit else ""
    if len(card.spots) > 1:
        notes = words.plural(len({spot.note["file"] for spot in card.spots}), "note")
        extent = f"{words.plural(len(card.spots), 'sentence')} in {notes}"
        title = f"{title}: {extent}" if title else extent
    yield f"{look.paint(position, 'dim')}  {look.paint(title, 'bold')}".rstrip()
    note = None
    for number, spot in enumerate(card.spots, 1):
        if spot.note is not note:
            note = spot.note
            yield ""
            yield text.note_heading(note, look)
            if note["advice"] and not plans.to_apply(s for s in card.spots if s.note is note):
                yield f"  {note['advice']}"
        label = look.paint(f"{number} ", "bold") if len(card.spots) > 1 else ""
        line = look.paint(f"line {spot.line}", "dim")
        yield f"  {label}{line}  {_sentence(spot, look)}".rstrip()
        if rest := _rest_of_passage(spot, document):
            yield f"    {look.paint(f'around it  {rest}', 'dim')}"
        for said in dict.fromkeys(_finding(f, commit, today, look) for f in spot.findings):
            yield f"    {said}"
        for rewrite in plans.to_apply([spot]):
            assert spot.sentence
            yield f"    apply writes  {_after(rewrite.page, spot.sentence, rewrite.patches, look)}"
    yield ""


def _sentence(spot: Spot, look: Look) -> str:
    page, sentence = spot.page, spot.sentence
    if not (page and sentence):
        return " ".join(plain(f.claim["detail"]["sentence"]) for f in spot.findings if f.claim)
    marks = {
        (f.words, f.claim["verdict"] if f.claim else "suspect") for f in spot.findings if f.words
    }
    pieces, at = [], sentence.start
    for (start, end), tone in sorted(marks):
        if start >= at and not page.has_secret(Span(start, end)):
            pieces += [plain(page.shown(at, start)), look.paint(page.shown(start, end), tone)]
            at = end
    return "".join([*pieces, plain(page.shown(at, max(at, sentence.end)))])


def _rest_of_passage(spot: Spot, document: Document) -> str:
    """A change may bear on all of a passage. It is left out if another card may quote from it."""
    page, sentence, note = spot.page, spot.sentence, spot.note
    passage = page.passage_at(sentence.start) if page and sentence else None
    is_changed = any(f.problem and f.problem["code"] == "code-changed" for f in spot.findings)
    if not (page and sentence and passage and is_changed and passage.style is Style.PROSE):
        return ""
    whole = page.whole(passage)
    lines = range(page.line_of(whole.start), page.line_of(whole.end) + 1)
    claims = (
        c
        for c in document["claims"]
        if (c["project"], c["file"]) == (note["project"], note["file"])
    )
    found = [c["line"] for c in claims if c["verdict"] in ("stale", "suspect")]
    found += (problem["line"] for problem in note["problems"] if "grounds" in problem)
    if whole == sentence or sum(line in lines for line in found) > len(spot.findings):
        return ""
    return f"{page.shown(whole.start, sentence.start)}[…]{page.shown(sentence.end, whole.end)}"


def _finding(finding: Finding, told: object, today: str, look: Look) -> str:
    if claim := finding.claim:
        sure = confidence(claim)
        label = f"{claim['verdict']} {claim['kind']}" + (f" {sure:.0%}" if sure else "")
        brief = claim.copy()
        if claim["broke_at"] == told:
            brief["broke_at"] = None
        evidence = plain(f"{claim['text']}: {words.finding(brief, today)}")
        return f"{look.paint(label, claim['verdict'])}  {evidence}"
    assert finding.problem
    message = finding.problem["message"]
    if finding.grounds and finding.grounds["commits"] == [told]:  # the card's title names it
        message = message.partition(" after this was written, in ")[0]
    return f"{look.paint(finding.problem['code'], 'suspect')}  {plain(message)}"


def _after(page: Page, sentence: Span, patches: Sequence[Patch], look: Look) -> str:
    pieces, at = [], min(sentence.start, patches[0].start)
    for start, end, new in patches:
        pieces += [plain(page.shown(at, start)), look.paint(mask(new), "fresh")]
        at = end
    return "".join([*pieces, plain(page.shown(at, max(at, sentence.end)))])


def changed_lines(plan: Plan, look: Look) -> Iterator[str]:
    """Each place that was written, so that nothing changes unseen."""
    for rewrite in plan:
        page, file = rewrite.page, words.short_path(rewrite.findings[0].note["file"])
        by_line: dict[int, list[Patch]] = {}
        for patch in rewrite.patches:
            by_line.setdefault(page.line_of(page.trimmed(*patch[:2]).start), []).append(patch)
        for line, patches in by_line.items():
            place = look.paint(f"{file}:{line}", "dim")
            if patches[0].new:
                whole = page.sentence_at(Span(patches[0].start, patches[-1].end))
                yield f"  {place}  {_after(page, whole, patches, look)}"
            else:
                gone = " ".join(page.shown(*patch[:2]).strip() for patch in patches)
                yield f"  {place}  {look.paint(f'deleted: {gone}', 'stale')}"


def diff_lines(
    spots: Sequence[Spot], hunks: Iterable[HunkEntry], today: str, look: Look
) -> Iterator[str]:
    commits = [
        commit
        for finding in findings_of(spots)
        for commit in (finding.grounds["commits"] if finding.grounds else ())
    ]
    for said in dict.fromkeys(words.in_commit(commit, today) for commit in commits):
        yield look.paint(said.removeprefix("in "), "bold")
    for hunk in diffs.distinct(hunks):
        yield look.paint(f"@@ {hunk['path']}:{hunk['line']}" if hunk["path"] else "@@ files", "dim")
        for line in hunk["diff"].split("\n"):
            yield look.paint(line.expandtabs(4), _TONES.get(line[:1], ""))


def why(spots: Sequence[Spot], document: Document, look: Look) -> Iterator[str]:
    for finding in findings_of(spots):
        if finding.problem:
            yield explanation.of_problem(finding.note, finding.problem, look)
        elif finding.claim:
            [project] = (p for p in document["projects"] if p["repo"] == finding.note["project"])
            yield explanation.of_claim(finding.claim, project, look)
