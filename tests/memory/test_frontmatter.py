from datetime import UTC, datetime

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.memory.frontmatter import parse


@pytest.mark.parametrize(
    "entries",
    [
        "type: project",
        "type: Project # the kind",
        'type: "project"',
        "type: “project”",
        "type:\u00a0project",
        "type：project",
        "metadata: \n  node_type: memory\n  type: project",
        "metadata: {type: project}",
        "type: project\nmetadata:\n  type: user",
        "description: x\n type: project",
    ],
)
def test_type(entries):
    assert parse(f"---\n{entries}\n---\nBody\n").type == "project"


def test_lines_count_from_the_top_of_the_file():
    head = parse("\n\n---\nname: a\ndescription: >-\n  Fixed in PR #7,\n  type: none\n---\nBody")
    assert (head.end_line, head.description_lines) == (8, (5, 6, 7))
    assert (head.description, head.type, head.error) == ("Fixed in PR #7, type: none", None, None)


def test_invalid_yaml_is_named_and_still_read():
    head = parse("---\ndescription: deploy: the short way\ntype: user\n---\n")
    assert (head.description, head.type) == ("deploy: the short way", "user")
    assert "line 2" in head.error


@pytest.mark.parametrize("rest", ["", "\nMore prose.\n\n---\n\nEnd."])
def test_unclosed_frontmatter_does_not_swallow_the_body(rest):
    head = parse("---\nname: a\ntype: user\n\nUse `a.py` for this.\n" + rest)
    assert (head.end_line, head.type, head.error) == (3, "user", "the closing --- is missing")


@pytest.mark.parametrize("text", ["", "Body", "---\nJust a rule.\n---\n", "----\na: b\n----\n"])
def test_no_frontmatter(text):
    assert not parse(text).present


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2026-03-01T10:00:00.000Z", datetime(2026, 3, 1, 10, tzinfo=UTC)),
        ("'2026-03-01T10:00:00+02:00'", datetime(2026, 3, 1, 8, tzinfo=UTC)),
        ("2026-03-01", datetime(2026, 3, 1, tzinfo=UTC)),
        ("01/03/2026", None),
        ("0001-01-01T00:00:00+09:00", None),
    ],
)
def test_modified(written, moment):
    assert parse(f"---\nmetadata:\n  modified: {written}\n---\n").modified == moment


def test_deep_nesting_is_an_error_and_no_crash():
    assert "nest" in parse("---\na: " + "[" * 5000 + "\n---\n").error


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(
    st.lists(
        st.tuples(st.sampled_from(["", "", "  ", " "]), st.text("ab :#\"'[]*-,", max_size=6)),
        min_size=1,
        max_size=4,
    )
)
def test_validity_agrees_with_a_yaml_parser(entries):
    block = "\n".join(f"{indent}k{n}: {value}" for n, (indent, value) in enumerate(entries))
    try:
        list(yaml.parse(block, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError:
        valid = False
    else:
        valid = True
    assert (parse(f"---\n{block}\n---\n").error is None) == valid
