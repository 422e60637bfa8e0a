import pytest

from verifier.edit.files import EditRefusedError
from verifier.edit.substitution import substitute


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", b"x\r\ny\r\nz\r\nc\r\n"),
        (b"a\r\nb\nc\r\n", "a\nb\nc", "a\nb\nd", b"a\r\nb\nd\r\n"),
        (b"a\nb\n", "a\r\n", "", b"b\n"),
        (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
        (b"a\n", "a\n", "a\nb\n", b"a\nb\n"),
        (b"\xef\xbb\xbfa b", "a", "é", "\ufeffé b".encode()),
        ("é a\r\n".encode("utf-16"), "a", "ü\nb", "é ü\r\nb\r\n".encode("utf-16")),
        (
            "Le café est prêt: a1".encode("cp1252"),
            "a1",
            "b",
            "Le café est prêt: b".encode("cp1252"),
        ),
    ],
)
def test_every_other_byte_stays(before, old, new, after):
    assert substitute(before, old, new).after == after


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [("z", "y", "not in"), ("aa", "y", "more than once"), ("b", "b", "same"), ("b", "\0", "NUL")],
)
def test_refusals(old, new, why):
    with pytest.raises(EditRefusedError, match=why):
        substitute(b"aaa\nb\n", old, new)
