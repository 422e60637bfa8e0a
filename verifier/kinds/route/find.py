"""A path after its method, in a table of routes, in a curl line, or alone in backticks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from verifier.filetypes import EXTENSIONS, extension
from verifier.kinds.route.fields import RouteFields
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage
from verifier.model import Form, Kind
from verifier.reading.mention import Mention
from verifier.reading.nearby_words import column_title, line_after, line_before
from verifier.repo.routes.shapes import METHODS

_METHOD = f"(?:{'|'.join(METHODS)})"
_METHODS = rf"{_METHOD}(?:(?:[ `*]*+(?:\\?\||[/,+&·]|or|and)[ `*]*+){_METHOD})*+"
_ORIGIN = r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::[\w${}]+)?|\$\{?\w+\}?|\{\{?\w+\}\}?"
_PIECE = r"[\w.~@$:-]|\{\{?[\w:.*?]+\}\}?|<[\w: -]+>|\[\[?[\w.]+\]\]?"
_PATH = lazy(rf"/(?:(?<![^\s`|*\"'(]/)|(?<=[\w}}]/)(?=\w))(?:(?:{_PIECE})++/?)*+", re.ASCII)
_LIKELY = lazy(r"/(?:(?<![^\s`|*\"'(]/)|(?<=\d/)|(?<=[A-Z}]/)|(?<=host/))")
_ORIGIN_BEFORE = lazy(rf"(?:https?://)?(?:{_ORIGIN})$")
_METHODS_BEFORE = lazy(rf"(?<![\w/-])({_METHODS})[`*:|\"' \t]*$", re.ASCII)
_METHODS_AFTER = lazy(rf"[`*]* +(?:[(\[]|[-—–:] )`?({_METHODS})`?(?:[)\]]|\s*$)")
_METHODS_CELL = lazy(rf"[\s`*]*({_METHODS})[\s`*]*")
_GOES_ON = lazy(r"[*{\[<(…]|\|\w|\\\|")  # a pattern for several
_HTTP_CLIENT = lazy(r"\bcurl\s")
_CURL_METHOD = lazy(rf"(?:-[a-zA-Z]*X|--request)[ =]?[\"']?({_METHOD})")
_CURL_BODY = lazy(r"\s(?:-[dF]|--data[\w-]*|--json|--form)\b")
_NAMES_ROUTES = lazy(r"(?i)\b(?:route|endpoint|page)s?\b")
_SYSTEM_FOLDER = lazy(
    r"/(?:bin|dev|etc|home|lib|Library|mnt|opt|private|proc|root|run|srv|sys|tmp|usr|Users|var"
    r"|Volumes|Applications|workspaces?|src)/"
)
_BASE = lazy(rf"(?<![^\s`(*\"])(?:/(?:{_PIECE})++)++", re.ASCII)


def find(passage: Passage) -> Iterator[Mention]:
    text, at = passage.text, 0
    while slash := _LIKELY.search(text, at):
        match = _PATH.match(text, slash.start())
        at = match.end() if match else slash.end()
        if match and (mention := _mention(passage, match)):
            yield mention


def _mention(passage: Passage, match: re.Match[str]) -> Mention | None:
    text, start = passage.text, match.start()
    path = match[0].rstrip(".:")
    end = start + len(path)
    if _is_pattern(path, text, match.end()):
        return None
    before = line_before(text, start)
    has_origin = before[-1:].isalnum() or before[-1:] in ("}", "_")
    if has_origin:
        origin = _ORIGIN_BEFORE.search(before)
        if origin is None:
            return None
        before = before[: origin.start()]
    is_marked = any(
        span.start == start and text[end : span.end][:1] in "?" for span in passage.code
    )
    if leading := _METHODS_BEFORE.search(before):
        methods = leading[1]
        if not has_origin and not before[leading.start() :].strip("ABCDEFGHIJKLMNOPQRSTUVWXYZ/ "):
            start -= len(before) - leading.start()
    elif has_origin:
        methods = _curl_method(text, start)
    else:
        methods = _methods_beside(passage, start, end)
    if not methods and not (is_marked and _may_be_route(passage, path, start)):
        return None
    named = tuple(dict.fromkeys(re.findall(_METHOD, methods)))
    fields = RouteFields(path, named, () if has_origin else _bases(passage))
    target = f"{'/'.join(named)} {path}".lstrip()
    return Mention(Kind.ROUTE, start, end, target, fields, Form.MARKED if named else Form.LOOSE)


def _is_pattern(path: str, text: str, end: int) -> bool:
    is_bold = text.startswith("**", end) and not path.endswith("/")
    elided = "/.." in path or text.endswith("..", 0, end) or text.startswith("/", end)
    return elided or (not is_bold and _GOES_ON.match(text, end) is not None)


def _methods_beside(passage: Passage, start: int, end: int) -> str:
    if after := _METHODS_AFTER.match(line_after(passage.text, end)):
        return after[1]
    cells = [passage.text[cell.start : cell.end] for cell in passage.cells]
    placed = zip(passage.cells, cells, strict=True)
    first = next((cell for cell, text in placed if text.lstrip(" `*").startswith("/")), None)
    if first is None or passage.text[first.start : start].strip(" `*"):
        return ""
    return next((found[1] for cell in cells if (found := _METHODS_CELL.fullmatch(cell))), "")


def _curl_method(text: str, at: int) -> str:
    """Of the curl command that this position is in, if any."""
    before = text[max(0, at - 400) : at].replace("\\\n", " ").rpartition("\n")[2]
    after = text[at : at + 400].replace("\\\n", " ").partition("\n")[0]
    commands = _HTTP_CLIENT.split(before)
    if len(commands) < 2 or re.search(r"[`|;]|&&", commands[-1]):
        return ""
    command = f" {commands[-1]}" + re.split(r"[`|;]|&&", after)[0]
    given = _CURL_METHOD.search(command)
    return given[1] if given else "POST" if _CURL_BODY.search(command) else "GET"


def _may_be_route(passage: Passage, path: str, start: int) -> bool:
    """Without a method, it might as well be a file or a slash command."""
    if _SYSTEM_FOLDER.match(path) or extension(path) in EXTENSIONS or path.endswith("/"):
        return False
    if path.count("/") > 1:
        return not path.startswith("/.")
    around = line_before(passage.text, start)[-30:] + line_after(passage.text, start)[:50]
    return bool(_NAMES_ROUTES.search(f"{around} {column_title(passage, start)}"))


def _bases(passage: Passage) -> tuple[str, ...]:
    above = [passage.lead, *reversed(passage.headings)]
    found = [base for each in above if each and (base := _base_in(each.text))]
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=64)
def _base_in(text: str) -> str:
    """The one path that a heading names, unless it is a route itself."""
    paths = _BASE.findall(text[:400])
    return paths[0].rstrip(".:") if len(paths) == 1 and not re.search(_METHOD, text) else ""
