"""`a.py:12`, `a.py:12-20` and `a.py#L12`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.kinds.line_number.fields import LineFields
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Kind
from verifier.reading import nearby_words
from verifier.reading.mention import Mention
from verifier.reading.mentions import shapes

_LINE = lazy(
    r"(?<![\w./@-])(?P<path>[\w./@-]{1,200}+)(?::L?|#L)(?P<first>[1-9]\d{0,5})"
    r"(?:[-–]L?(?P<last>[1-9]\d{0,5}))?(?![\w+~]|[,.]\d)",
    re.ASCII,
)


def find(passage: Passage) -> Iterator[Mention]:
    if passage.style is Style.FENCE or not (":" in passage.text or "#L" in passage.text):
        return
    labels, links = map(nearby_words.SpanIndex, (passage.labels, passage.links))
    for match in _LINE.finditer(passage.text):
        path, start = match["path"], match.start()
        if not shapes.has_extension(path) or path.startswith("//"):
            continue
        label = labels.around(start) if links.around(start) else None
        if label and _LINE.search(passage.text, label.start, start):
            continue  # the link's text has said it already
        fields = LineFields(int(match["first"]), int(match["last"]) if match["last"] else None)
        yield Mention(Kind.VALUE, *match.span(), path, fields)
