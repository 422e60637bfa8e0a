"""`<Button primary>`: a prop that the project's own component took, and takes no more."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import msgspec

from verifier.filetypes import extension, stem
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Claim, Form, Kind, Role
from verifier.reading.mention import Mention
from verifier.repo.history.past import Past
from verifier.repo.lookups import capped
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, broken
from verifier.resolve.stretch import stretch_when_written

_COMPONENT_FILES = ("tsx", "jsx", "vue", "svelte", "astro", "js")
_VALUE = r"""(?:=(?:"[^"]{0,200}"|'[^']{0,200}'|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}))?"""
_TAG = lazy(r"(?<!\w)<([A-Z]\w{1,40})(?=\s)")
_PROP = lazy(rf"\s{{1,40}}:?([a-z]\w{{1,40}}+){_VALUE}(?![\w-])")
# Any component may pass these on to its element without naming them.
_NATIVE = lazy(
    r"on[A-Z]\w+|key|ref|id|class|className|style|children|type|name|value|disabled|href|title|src"
    r"|alt|placeholder|required|checked|width|height"
)
_IN_WORDS = lazy(r"`<?([A-Z]\w{1,40})(?: ?/?>)?`[^`.\n]{1,40}`([a-z]\w{1,40})` prop\b")
# Where a component names its props: its destructured parameter, and its type of props.
_PARAMETER = rb"\b%b\b[^(){};]{0,120}\(\s*(?:\(\s*)?\{([^)]{0,2000})"
_TYPE = rb"\b(?:interface|type) (?:%b)?Props\b[^{;]{0,200}\{((?:[^{}]|\{[^{}]*\}){0,4000})"
_MAX_FILES = 100


class PropFields(msgspec.Struct, frozen=True):
    component: str


def _props(text: str, span: Span) -> Iterator[tuple[str, re.Match[str]]]:
    for tag in _TAG.finditer(text, *span):
        at = tag.end()
        while prop := _PROP.match(text, at, span.end):
            yield tag[1], prop
            at = prop.end()


def find(passage: Passage) -> Iterator[Mention]:
    text, is_fence = passage.text, passage.style is Style.FENCE
    for said in _IN_WORDS.finditer(text) if " prop" in text else ():
        if not _NATIVE.fullmatch(said[2]):
            yield Mention(Kind.VALUE, *said.span(2), said[2], PropFields(said[1]), Form.QUOTED)
    for span in ([Span(0, len(text))] if is_fence else passage.code) if "<" in text else ():
        for component, prop in _props(text, span):
            if not _NATIVE.fullmatch(prop[1]):
                yield Mention(
                    Kind.VALUE, *prop.span(1), prop[1], PropFields(component), Form.QUOTED
                )


def observe(claims: Sequence[Claim[PropFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[PropFields], context: Context) -> Observation:
    repository, component, prop = context.repo, claim.fields.component, claim.target
    code = repository.code
    named = (p for name in _file_names(component) for p in repository.path_index.with_stem(name))
    named = (p for path in named for p in (path, f"{path}/index.tsx", f"{path}/index.jsx"))
    paths = [p for p in dict.fromkeys(named) if _is_component(p) and p in repository.tree.files]
    is_generic = context.notes[claim.file].role is Role.SKILL
    word = re.escape(prop).encode()
    if is_generic or not paths:
        return NO_REFERENCE
    declared = re.compile(rb"(?m)(?:^|[{,;]|export let)\s*%b(?:\??:| =|\s*[,;}])" % word)

    def declaring(files: Files) -> list[str]:
        parts = {path: _props_part(component, code.source(path, b)) for path, b in files.items()}
        return [path for path, part in parts.items() if declared.search(part)]

    if any(_may_take(component, word, code.source(path)) for path in paths):
        return NO_REFERENCE

    past = Past(repository.history, repository.tree.files, paths, edits=True)
    stretch = stretch_when_written(claim, context, past, declaring)
    if stretch is None or _is_still_passed(component, prop, paths, context):
        return NO_REFERENCE
    path = declaring(stretch.files)[0]
    message = f"is no prop of {component} in {path} any more"
    return broken("prop-removed", message, stretch.end, stretch.born, looked=(path,))


def _props_part(component: str, source: bytes) -> bytes:
    """All of it, where the props are declared in no way that is known here."""
    patterns = (pattern % component.encode() for pattern in (_PARAMETER, _TYPE))
    return b"\n".join(part for each in patterns for part in re.findall(each, source)) or source


def _may_take(component: str, word: bytes, source: bytes) -> bool:
    """Not where the word is only a value of another prop, as in `variant: "primary"`."""
    part = _props_part(component, source)
    if part is source:
        return bool(re.search(rb"\b%b\b" % word, source))
    unquoted = rb"""(?<![\w"'])%b(?![\w"'])""" % word
    return bool(re.search(unquoted, part) or re.search(rb"(?:props|rest)\.%b\b" % word, source))


def _file_names(component: str) -> set[str]:
    return {component, re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", component).lower()}


def _is_component(path: str) -> bool:
    return extension(path) in _COMPONENT_FILES and path.endswith(f"{stem(path)}.{extension(path)}")


def _is_still_passed(component: str, prop: str, own: list[str], context: Context) -> bool:
    """Then it comes with a type from another file."""
    for path in capped(context.repo.names.files_with(component, prop), _MAX_FILES):
        text = context.repo.code.content(path).decode(errors="replace")
        if any((tag, m[1]) == (component, prop) for tag, m in _props(text, Span(0, len(text)))):
            return True
    return not set(context.repo.names.files_with(f"{component}Props", prop)) <= set(own)
