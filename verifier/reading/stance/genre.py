"""What a note is as a whole: a log, a closed matter, a plan, or the account of a removal."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Note, Role, Stance
from verifier.reading.mention import Reading
from verifier.reading.stance.lexicon import Cue, Hit, Lexicon
from verifier.reading.stance.titles import date_in, opens_with_date, spaced, without_names

_LOG_FOLDERS = {"archive", "archived", "sessions", "history", "logs", "daily", "journal"}
_PULL_REQUEST = lazy(r"(?i)\bpr ?#?\d{1,6}\b")
_COMPACT_DATE = lazy(r"(?<!\d)(20\d\d)([01]\d)([0-3]\d)(?!\d)")
_BANNER_PASSAGES = 4
_BANNER_OPENING = lazy(r"(?i)[\W\d]*(?:(?:status|state|update|note|状态|状態|상태)[\W\d]*)?")
_BANNER_LENGTH = 100  # characters; later than that, the word is about something in the sentence
_SPEAKS_OF_ITSELF = lazy(r"(?i)\b(?:this (?:note|memory|file)|for (?:\w+ )?(?:reference|history))")
_QUALIFIES_A_NOUN = lazy(r" [A-Za-z][a-z]{3,}s\b")
_FINISHED_WORK = lazy(r"(?i)\W*(?:done|completed?|finished|shipped|已完成|完了|완료)(?!\w).*")
_TITLE_END = lazy(r"\W*$|\s*[:(—–]| for | to | - | v?\d")


def read_genre(note: Note, passages: list[Passage], cues: Lexicon) -> Reading | None:
    if note.role is Role.DIARY:
        return Reading(Stance.HISTORY, "the note is a diary")
    if note.role in (Role.INDEX, Role.INSTRUCTIONS, Role.SKILL):
        return None
    if _is_log(note, cues):
        return Reading(Stance.HISTORY, "the note is the log of one occasion")
    opening = [p for p in passages[:_BANNER_PASSAGES] if not p.listed]
    banners = [p for p in opening if not _is_one_section_of_several(p, passages)]
    for text in (note.frontmatter.name or "", *map(without_names, banners)):
        for hit in cues.hits(text[:200]):
            if Cue.CLOSED in hit.cues and _is_banner(text, hit):
                return Reading(Stance.HISTORY, f'the note is marked "{hit.phrase}"')
    heading = [without_names(p) for p in opening if p.style is Style.HEADING][:1]
    titles = [spaced(note.path.stem), spaced(note.frontmatter.name or ""), *heading]
    for title in titles:
        for hit in cues.hits(title):
            if Cue.PLAN_TITLE in hit.cues and _TITLE_END.match(title, hit.end):
                return Reading(Stance.PLAN, f'the note is a "{hit.phrase}"', firm=True)
    for text in (*titles, spaced(note.frontmatter.description or "")):
        if phrase := next((h.phrase for h in cues.hits(text) if Cue.ENDING in h.cues), None):
            return Reading(Stance.ENDING, f'the note is about a "{phrase}"')
    for text in (*titles, spaced(note.frontmatter.description or "")):
        if phrase := next((h.phrase for h in cues.hits(text) if Cue.ENDED in h.cues), None):
            return Reading(Stance.DOUBTFUL, f'the note is about something "{phrase}"')
    return None


def _is_one_section_of_several(passage: Passage, passages: list[Passage]) -> bool:
    """ "Done", with "Next steps" to follow, closes its own section and not the note."""
    if passage.style is not Style.HEADING or not _FINISHED_WORK.fullmatch(passage.text):
        return False
    peers = (p for p in passages if p.style is Style.HEADING and p is not passage)
    return any(peer.headings == passage.headings for peer in peers)


def _is_log(note: Note, cues: Lexicon) -> bool:
    name = _COMPACT_DATE.sub(r"\1-\2-\3", note.path.stem)
    if note.path.parent.name.lower() in _LOG_FOLDERS or opens_with_date(name):
        return True
    records = any(Cue.LOG_TITLE in hit.cues for hit in cues.hits(spaced(name)))
    return bool(_PULL_REQUEST.search(spaced(name)) or (records and date_in(name)))


def _is_banner(text: str, hit: Hit) -> bool:
    """Shouted, bracketed, or the first thing said."""
    word = text[hit.start : hit.end]
    if hit.start > _BANNER_LENGTH and not _SPEAKS_OF_ITSELF.search(text, 0, hit.end):
        return False
    if _QUALIFIES_A_NOUN.match(text, hit.end) and " " not in hit.phrase and word.isascii():
        return False  # "CLOSED tickets"
    if word.isupper() or " " in hit.phrase:
        return True
    opening = _BANNER_OPENING.match(text)
    first = opening is not None and opening.end() >= hit.start
    bracketed = text[hit.start - 1 : hit.start] in ("(", "[")
    set_off = bracketed or not text[hit.end :][:2].strip().isalpha()
    return set_off and (first or not word.isascii())
