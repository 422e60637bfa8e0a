import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from web_support import found, mentions

from verifier.kinds.date import find as dates
from verifier.kinds.link import find as wikilinks
from verifier.kinds.ticket import find as tickets
from verifier.kinds.tool import find as tools
from verifier.kinds.url import find as urls


@pytest.mark.parametrize(
    ("template", "url"),
    [
        ("See {}.", "https://acme.io/a?b=1#c"),
        ("(see {}), then", "https://acme.io/wiki/Cart_(shop)"),
        ("[docs]({} 'Title')", "https://acme.io/a"),
        ("<{}>", "https://acme.io/a"),
        ("**{}**, _too_", "https://acme.io/a"),
        ("_{}_", "https://acme.io/a_b"),
        ("`curl '{}'`", "http://[::1]:8080/a"),
        ('```sh\ncurl "{}" | jq\n```', "https://acme.io/${ID}/x"),
        ("| a | b |\n|-|-|\n|x|{}|", "https://acme.io/a"),
        ("{}<br>next", "https://acme.io/a"),
        ("见{}获取，然后", "https://acme.io/a"),
        ("见 {}，然后", "https://acme.io/a"),
        ("at {} now", "https://<host>/users/{id}"),
        ("at {} now", "https://ann:p)w'd@acme.io/a"),
        ("at {} now", "redis-sentinel://a:1/main"),
        ("`{}`", "grafana.internal/d/api-latency"),
        ("at {}.", "docs.acme.dev/guide/setup.md"),
        ("at {}", "localhost:3000/admin"),
        ("at {}", "10.1.2.3:9090/graph"),
    ],
)
def test_a_url_is_found_with_its_exact_extent(template, url):
    assert found(urls, template.format(url)) == [url]


@pytest.mark.parametrize(
    "text",
    "app.config/x.ts Node.js/Deno 10.0.0.0/8 Shop.app/Contents/MacOS conf.d/site .env.local/a "
    "build.sh/test.sh log.info/warn config.dev/app.ts sites/acme.com/index.html fly.io/render.com "
    "main.rs/lib.rs a.py/b.py acme.io file:///etc/hosts 1.2.3/4 https:// ann@acme.io/x".split(),
)
def test_other_things_with_dots_and_slashes_are_no_urls(text):
    assert found(urls, f"Use {text} and `{text}` here") == []


def test_markdown_escapes_are_not_part_of_the_address():
    [(mention, _)] = mentions(urls, r"https://acme.io/a\_b?c=1&amp;d=2")
    assert mention.target == "https://acme.io/a_b?c=1&d=2"


def test_urls_in_a_list_are_separate():
    assert found(urls, "`http://a.io/x,http://b.io/y`") == ["http://a.io/x", "http://b.io/y"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PR #12 is still open.", {"#12": "said"}),
        ("**PR #12** (retries) — awaiting review", {"#12": "said"}),
        ("PR #12 is not yet merged", {"#12": "said"}),
        ("PR #12 未合并", {"#12": "said"}),
        ("Open PRs: #4, #5 and #9", {"#4": "said", "#5": "said", "#9": "said"}),
        ("## Open issues\n\n- #7 Slow cart, like #3\n- #8 fixed", {"#7": "said"}),
        ("PR #3 merged, PR #4 pending", {"#4": "said"}),
        ("| PR | State |\n|-|-|\n| PR #4 | open |", {"#4": "said"}),
        ("[#5](https://github.com/a/b/pull/5) is open", {"a/b#5": "said"}),
        ("acme/lib#9 remains open", {"acme/lib#9": "said"}),
        ("SHOP-41 is open", {"SHOP-41": "said"}),
        ("Blocked on issue #6.", {"#6": "implied"}),
        ("#6 is open", {"#6": "implied"}),
        ("PR 2 is pending", {"#2": "implied"}),
        ("Fixed in PR #12. The cart is open to guests.", {}),
        ("PR #12 was open for a month", {}),
        ("While PR #12 is open, rebase daily", {}),
        ("PR #12 opens the port; issue #3: open the drawer", {}),
        ("~~PR #12 is open~~", {}),
        ("- [x] PR #12 pending", {}),
        ("Step #2 is pending, UTF-8 pending, the state Open (#2)", {}),
    ],
)
def test_only_tickets_called_open_are_claims(text, expected):
    assert {
        m.target: "said" if m.fields.said_open else "implied" for m, _ in mentions(tickets, text)
    } == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`jq` is installed.", ["jq"]),
        ("The `gh` CLI is installed and logged in.", ["gh"]),
        ("`rg`, `fd` and `bat` are installed via brew", ["rg", "fd", "bat"]),
        ("- terraform 1.9 installed at `~/bin/terraform`", ["terraform"]),
        ("We installed `k9s` for this.", ["k9s"]),
        ("The user has `just` installed.", ["just"]),
        ("`uv` is on the PATH", ["uv"]),
        ("Installed tools: jq, yq", ["jq", "yq"]),
        ("## Installed tools\n\n- `jq` — JSON\n- `yq`", ["jq", "yq"]),
        ("`jq` is not installed. `yq` must be installed.", []),
        ("Make sure `jq` is installed.", []),
        ("The `left-pad` package is installed.", []),
        ("It is installed. Everything is installed.", []),
        ("`@acme/cli` is installed", []),
        ("- [ ] `jq` installed", []),
        ("The timer isn't installed. With `uv` installed and ready, go on.", []),
        ("`jq` is installed on first use.", []),
        ("## Prerequisites\n\n- `jq` installed and on PATH", []),
    ],
)
def test_tools_said_to_be_installed(text, expected):
    assert found(tools, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We are migrating by 2026-08-01.", ["2026-08-01"]),
        ("Hard deadline Aug 1", ["Aug 1"]),
        ("**Due:** Friday, 7 August 2026", ["7 August 2026"]),
        ("It must be finished by the end of Q3 2026", ["Q3 2026"]),
        ("The deadline for the audit is March 3rd.", ["March 3rd"]),
        ("Merge freeze begins 2026-03-05", ["2026-03-05"]),
        ("We will drop the table on 2026-03-05", ["2026-03-05"]),
        ("截止日期：2026年8月1日", ["2026年8月1日"]),
        ("| Task | Added | Due |\n|-|-|-|\n| a | 2026-01-01 | 2026-02-01 |", ["2026-02-01"]),
        ("Migrated on 2026-08-01.", []),
        ("We migrated everything by 2026-08-01.", []),
        ("By March 2026, traffic doubled.", []),
        ("The deadline was Aug 1.", []),
        ("Deadline Aug 1 (done)", []),
        ("- [x] ship by 2026-08-01", []),
        ("Reviewed by May Chen, written by June", []),
        ("Due 2026-13-45", []),
        ("The sales data starts March 2025", []),
        ("Fixed 2026-03-01: the due date is shown", []),
    ],
)
def test_deadlines_and_plans_but_no_past_events(text, expected):
    assert found(dates, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See [[deploy-steps]]/[[b|the B note]] and [[c#Why]].", ["deploy-steps", "b", "c"]),
        ("Read `mem:ops/deploy` and mem:style.", ["ops/deploy", "style"]),
        ("See `[[deploy-steps]]`", ["deploy-steps"]),
        ("`[[bin]]`, `[[tool.mypy.overrides]]`, `[[ -f x ]]`, `app/[[lang]]/a`, m[[i]]", []),
        ("Add a [[bin]] table to Cargo.toml", []),
        ("```\n[[servers]]\n```", []),
        ("[[1]](https://acme.io), #[[file:a.ts]], `jdbc:h2:mem:test`, `mem:<name>`", []),
    ],
)
def test_links_between_notes(text, expected):
    assert [mention.target for mention, _ in mentions(wikilinks, text)] == expected


PIECES = [
    "https://",
    "acme.io/",
    "a",
    "(",
    ")",
    "[",
    "]",
    "[[",
    "]]",
    "`",
    "*",
    "\n",
    "\n\n- ",
    " ",
    ":",
    "@",
    "mem:",
    "PR #1",
    " is open",
    " is installed",
    "due ",
    "May",
    "2026-02-30",
    "2026-01-02",
    "Q1 2026",
    "3月4日",
    "<",
    ">",
    "\\",
    "...",
    "é",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_a_mention_is_never_empty_and_stays_on_its_line(pieces):
    for finder in (urls, tickets, tools, dates, wikilinks):
        for written in found(finder, "".join(pieces)):
            assert written.strip() and "\n" not in written
