"""Statements that something is not there, and tasks that are still open."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.kinds.absence.fields import AbsenceFields, Subject, Wording
from verifier.kinds.absence.subjects import subject_of
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Kind, Stance
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, Reading
from verifier.reading.stance.framing import is_struck

_ENDS_PHRASE = (
    r"(?:yet|is|are|was|were|has|have|exists?|currently|configured|present|defined|set up|setup yet"
    r"|implemented|written|available|found|in|for|on|at|to|of|that|which|so|but|because|and|or|nor|here"
    r"|needed|required|allowed|should|must|may|can|will|with|using|via|from|by|as|when|if|anywhere)\b"
)
_TERM = rf"(?:`[^`\n]{{1,100}}`|(?!{_ENDS_PHRASE})\.?\w(?:[\w/+-]|\.(?=\w)){{0,60}}+)"
_PHRASE = rf"{_TERM}(?:\**[ ]\**{_TERM}){{0,5}}+"
_THING = lazy(_PHRASE, re.I)
_NO = lazy(
    r"(?i)(?:(?P<stated>\bthere(?: is| are|'s)|\b(?P<owned>ha(?:s|ve)|contains?))"
    r"(?: currently| still)? \**no"
    r"|\b(?P<lacked>(?:do|does)(?: not|n't)(?: yet| currently)? (?:have|use)|lacks)"
    r"(?: any| an?)?|(?P<foreign>\bno hay|\bnão há|\bes gibt (?:noch )?keine?n?|\bil n'y a pas de"
    r"|暂无|尚无|还没有|没有)|(?<![\w-])no)\**(?: |(?<=[无有]))\**"
)
_MORE = lazy(r"(?i)\**(?:,? (?:or|nor|and no) |, (?:no )?)\**")
_FOR = lazy(rf"(?i)\** (?:(?:exists?|yet|configured) )?(?:for|in|on|under|of) (?P<scope>{_PHRASE})")
_AFFIRMED = lazy(
    r"(?i)\**(?: (?:is|are|has been|have been))?(?: currently| yet)?"
    r" (?:yet|exists?|configured|present|defined|set up|implemented|written"
    r"|in place|so far|at present)\b"
)
_CLOSED = lazy(r"(?m)\**(?:[.;,:)。]| ?[—–(|]| - | currently| (?:and|so|but) |\s*$)")
_A_RULE = lazy(
    r"(?i)\**(?: (?:is|are))? (?:needed|required|allowed|necessary|permitted|should|must|may|to)\b"
)
_CLAUSE_START = lazy(
    r"(?:^|[.;:,(—–|!❌✗✘🚧⏳⚠️]|\s-|\b(?:currently|still|but|and))[\s*#>_-]*$", re.I
)
_CONDITION = lazy(
    r"(?i)\b(?:if|when(?:ever)?|unless|until|ensure|sure|check|verify|confirm|whether|assum\w+|where"
    r"|once|should|must|case|was|were|had|said|says|claim\w*|error|fails?)\b|如果|若|[\"“][^\"”]*$"
)
_MADE = "implemented|created|built|written|added|set up|configured|started|supported|integrated"
_NOT_THERE = lazy(
    rf"(?i)(?:(?:does|do)(?: not|n't)(?P<early> yet)? exist(?! (?:in|on|as|at|for|under)\b)"
    r"|(?:is|are)(?P<still> still)? missing(?=[.;,]|$)|(?<=[:*|] )none(?=(?: yet)?(?:\.| ?\||$))"
    rf"|(?P<pending>(?:(?:is|are|has|have)(?: still| currently)?(?: not|n't)|not)"
    r"(?: yet)?(?: been)?"
    rf" (?:{_MADE})(?! (?:in|on|as|at|by|for|with|to|from|into|via)\b)|unimplemented"
    r"|尚未实现|未实现|待实现|未実装|미구현"
    r"|no implementad[oa]|não implementad[oa]|nicht implementiert)"
    r"|不存在|存在しない|はありません)(?P<late> yet)?"
)
_ITS_SUBJECT = lazy(
    rf"(?i)(?:^|[.;:,(—–|❌✗✘🚧⏳⚠️]|\s-|\bbut|\band)[\s*]*(?P<thing>{_PHRASE})\**"
    r"(?: (?:is |are )?(?:planned but|still|currently))?(?: ?[:(—–|はが]| -)?[\s*]*$"
)
_REMARK_ON_ENTRY = lazy(
    r"(?i)[\s*|]*(?P<thing>`[^`]+`|(?<=\*\*)[\w -]{3,40}+(?=:?\*\*))"
    r"[^`.;(]*[(|] ?(?:planned, |planned but )?"
)
_OWNER = lazy(rf"(?i)(?P<owner>{_PHRASE})\** $")
_TASK_MARK = lazy(r"(?:\[ \] |\**TODO\**:\** ?)?")
_TASK_VERB = lazy(
    r"(?i)\**(?:(?:add|implement|create|build|write|set up|setup|introduce|configure)"
    r" (?:support for )?"
    r"|实现|添加|新增|创建)\**"
)
_OTHER_VERB = lazy(
    r"(?i)\W*(?:run|verify|check|test|review|fix|update|ensure|remove|delete|confirm|use|read|make"
    r"|consider|investigate|decide|refactor|improve|move|rename|no|all|document|deploy|monitor)\b"
)
_OPEN_WORK = lazy(
    r"(?i)\b(?:to-?dos?|not (?:yet )?(?:implemented|built|started)|unimplemented|left to build"
    r"|next steps|planned|missing features|backlog|roadmap|remaining (?:work|tasks))\b"
    r"|待办|未实现|未実装"
)
_ROUTINE = lazy(
    r"(?i)\b(?:check ?list|before|when|adding|creating|how to|steps to|definition of done|template"
    r"|criteria|every|each|workflow|review)\b"
)
_DONE = lazy(r"(?i)[✅✓✔]|\b(?:done|completed?|shipped|implemented|partial\w*|in progress)\b")
# Far cheaper than the patterns above, each of which needs one of these.
_NEGATIVE = lazy(
    r"no[ *]|not |n't|unimpl|none|lacks|missing|não|kein|nicht|pas de|[无有未待存は미]"
)
_MAX_THINGS = 5


def find(passage: Passage) -> Iterator[Mention]:
    if passage.style is Style.FENCE:
        return
    if _NEGATIVE.search(passage.text.lower()):
        yield from _negations(passage)
    if passage.listed or "TODO" in passage.text[:8]:
        yield from _task(passage)


def _negations(passage: Passage) -> Iterator[Mention]:
    code = nearby_words.SpanIndex(passage.code)
    for pattern, read in ((_NO, _after_no), (_NOT_THERE, _before_not)):
        for match in pattern.finditer(passage.text):
            before = nearby_words.sentence_before(passage.text, match.start())
            is_quoted = code.around(match.start()) or is_struck(passage, match.start())
            if not (is_quoted or _CONDITION.search(before) or passage.ticked is not None):
                yield from read(passage, match)


def _mention(span: Span, fields: AbsenceFields) -> Iterator[Mention]:
    if fields.thing:
        target = fields.thing.name or " ".join(fields.thing.words)
        yield Mention(Kind.ABSENCE, *span, target, fields, overrules=_is_own_cue)


def _is_own_cue(reading: Reading) -> bool:
    """The "no" and the "yet" are this kind's wording. A story or an example stays one."""
    told = reading.stance in (Stance.HISTORY, Stance.EXAMPLE) and not reading.pointed
    return not told and not (reading.stance is Stance.PLAN and reading.firm)


def _after_no(passage: Passage, no: re.Match[str]) -> Iterator[Mention]:
    """ "There is no linter or CI yet", "`api/` has no tests"."""
    text, line = passage.text, nearby_words.line_before(passage.text, no.start())
    things: list[re.Match[str]] = []
    position = no.end()
    while len(things) < _MAX_THINGS and (thing := _THING.match(text, position)):
        things.append(thing)
        if not (more := _MORE.match(text, thing.end())):
            break
        position = more.end()
    if not things or _A_RULE.match(text, things[-1].end()):
        return
    end = things[-1].end()
    place, affirmed = _FOR.match(text, end), _AFFIRMED.match(text, end)
    stated = no["stated"] or no["lacked"] or no["foreign"]
    if not (stated or _CLAUSE_START.search(line)):
        return
    if not (affirmed or place or _CLOSED.match(text, end)):
        return
    scope = subject_of(place["scope"]) if place else Subject()
    if (no["owned"] or no["lacked"]) and not scope:
        owner = _OWNER.search(line[-80:])
        if owner is None:
            return
        scope = subject_of(owner["owner"])
    clause = text[no.start() : place.end() if place else end] + text[end : end + 24].split(".")[0]
    wording = Wording.STATED if stated or affirmed else Wording.BARE
    wording = Wording.PENDING if re.search(r"\byet\b|暂无|尚无|还没", clause) else wording
    for thing in things:
        span = Span(no.start() if thing is things[0] else thing.start(), thing.end())
        if no["owned"] or no["stated"]:
            span = Span(max(span.start, text.lower().rfind("no", 0, no.end())), span.end)
        yield from _mention(span, AbsenceFields(subject_of(thing[0]), wording, scope))


def _before_not(passage: Passage, negation: re.Match[str]) -> Iterator[Mention]:
    """ "`a.ts` does not exist yet", "Refunds: not implemented"."""
    line = nearby_words.line_before(passage.text, negation.start())
    is_pending = negation["pending"] or negation["early"] or negation["late"] or negation["still"]
    if subject := (is_pending and _REMARK_ON_ENTRY.fullmatch(line)) or _ITS_SUBJECT.search(line):
        fields = AbsenceFields(
            subject_of(subject["thing"]), Wording.PENDING if is_pending else Wording.STATED
        )
        start = negation.start() - len(line) + subject.start("thing")
        yield from _mention(Span(start, negation.end()), fields)


def _task(passage: Passage) -> Iterator[Mention]:
    """An item with an empty box, a "TODO:", or an item under a heading for open work."""
    text, above = passage.text, nearby_words.introduction(passage)[-80:]
    mark = _TASK_MARK.match(text)
    start = mark.end() if mark else 0
    if passage.ticked or not (start or _OPEN_WORK.search(above)) or passage.struck:
        return
    titles = " ".join(heading.text[:80] for heading in passage.headings[-2:])
    if _ROUTINE.search(f"{above} {titles}") or _DONE.search(text[:200]):
        return
    start += len(text[start:]) - len(text[start:].lstrip("* "))
    verb = _TASK_VERB.match(text, start)
    thing = _THING.match(text, verb.end() if verb else start)
    if thing is None or (not verb and _OTHER_VERB.match(text, start)):
        return
    subject, place = subject_of(thing[0]), _FOR.match(text, thing.end())
    scope = subject_of(place["scope"]) if place else Subject()
    end = place.end() if place else thing.end()
    yield from _mention(Span(start, end), AbsenceFields(subject, Wording.TASK, scope))
