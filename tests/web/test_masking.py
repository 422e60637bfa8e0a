import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.masking import find_secrets, mask

KEY = "q7Lm2Zx9Rt4Vb8Nc1Kd5"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("https://ann:{}@wiki.acme.io/a", "hunter22"),
        ("postgres://app:{}@db:5432/shop", "p@ss/w#rd(9"),
        ("redis://:{}@cache:6379", "opensesame1"),
        ("https://{}@git.acme.io/a.git", KEY),
        ("(https://acme.io/a?page=2&access_token={}&b=1).", "abc123"),
        ("acme.io/a?X-Amz-Signature={}.", "0a1b2c3d"),
        ("https://acme.io/cb#id_token={}", KEY),
        ("https://acme.io/run?code={}", KEY),
        ("https://hooks.slack.com/services/{}", "T01/B02/abcdef"),
        ("http://127.0.0.1:9/webhooks/{}", f"12/{KEY}"),
        ("https://api.telegram.org/{}/getMe", f"bot123456789:AA{KEY}{KEY}"),
        ("use `{}` for CI", f"ghp_{KEY}{KEY}"),
        ("key {}", f"sk-proj-{KEY}"),
        ("-H 'Authorization: Bearer {}'", KEY),
        ("export STRIPE_SECRET={}", KEY),
        ("**Password:** `{}`", "Tr0ub4dor"),
        ("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----", f"{KEY}\n{KEY}"),
    ],
)
def test_a_secret_is_found_and_nothing_else_is_masked(template, secret):
    text = template.format(secret)
    assert [text[start:end] for start, end in find_secrets(text)] == [secret]
    assert mask(text) == template.format("***") == mask(mask(text))


@pytest.mark.parametrize(
    "text",
    [
        "http://localhost:3000/@ann and ssh://git@acme.io/a",
        "http://localhost:3000,ann@acme.io",
        "postgres://app:${DB_PASSWORD}@db/shop and https://acme.io/?token=<token>",
        "https://acme.io/?monkey=1&sort=key&author=ann",
        "src/hooks/useOAuth2Client2.ts",
        "token = os.environ['TOKEN'], secret: settings.oauth2_secret_v2",
        "Token: `C:/Users/ann/app2/token1.json`",
        "password: DB_PASSWORD_2, and the password is required",
        "task-runner-configuration-loader and sk-learn-compatible-estimators",
        "commit 4be1f02a9c0d3e4be1f02a9c0d3e4be1f02a9c0d",
    ],
)
def test_ordinary_text_stays(text):
    assert mask(text) == text
    assert not list(find_secrets(text))


@pytest.mark.parametrize(
    "login", ["postgres:postgres", "app:password", "shopdb:shopdb", "a:changeme"]
)
def test_a_stand_in_is_masked_but_raises_no_alarm(login):
    text = f"postgres://{login}@db/shop"
    assert ":***@" in mask(text)
    assert not list(find_secrets(text))


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["https://", "a.io/", ":", "@", "?token=", KEY, " ", "&", "é", "\n"]))
)
def test_spans_are_ordered_and_masking_is_final(pieces):
    text = "".join(pieces)
    edges = [edge for span in find_secrets(text) for edge in span]
    assert edges == sorted(set(edges))
    assert not list(find_secrets(mask(text)))
