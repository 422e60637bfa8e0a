import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.masking import find_secrets, mask
from verifier.masking.bare import bare_reference

KEY = "q7Lm2Zx9Rt4Vb8Nc1Kd5"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("https://ann:{}@wiki.acme.io/a", "hunter22"),
        ("postgres://app:{}@db:5432/shop", "p@ss/w#rd(9"),
        ("redis://:{}@cache:6379", "opensesame1"),
        ("echo {} | sudo -S ls", "plum7788"),
        ("echo '{}' | docker login -u ann --password-stdin", "plum7788"),
        ("The PIN is {}.", "482913"),
        ("Unlock it with PIN {}", "482913"),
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
        ("`DB_PASS={} make seed`", "tulip88"),
        ("STRIPE_SK={}", "tulip88"),
        ("tool login --password {} --verbose", "tulip88"),
        ("curl -u ann:{} localhost/a", "tulip88"),
        ("mysql -u root -p{} shop", "tulip88"),
        ("sshpass -p '{}' ssh box", "two words 8"),
        ("redis-cli -a {}", "tulip88"),
        ("Server=db;Uid=sa;Pwd={};", "tulip88"),
        ("app:{}@tcp(db:3306)/shop", "tulip88"),
        ("Log in as ann / {}.", "tulip88"),
        ("The password for staging is `{}`.", "tulip88"),
        ("- The staging password is\n  `{}` for now.", "tulip88"),
        ("数据库密码：{}，不要提交", "tulip88"),
        ("| User | Password |\n|---|---|\n| ann | {} |", "tulip88"),
        ("| Name | Value |\n|---|---|\n| `SMTP_PASS` | `{}` |", "tulip88"),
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
        "The password is auto-generated. Pass the password to `check_hash`.",
        "Login is in auth.py:120-140, and runs on postgres:alpine3.19.",
        "postgres://app:${DB_PASSWORD}@db/shop and https://acme.io/?token=<token>",
        "https://acme.io/?monkey=1&sort=key&author=ann",
        "src/hooks/useOAuth2Client2.ts",
        "token = os.environ['TOKEN'], secret: settings.oauth2_secret_v2",
        "Token: `C:/Users/ann/app2/token1.json`",
        "password: DB_PASSWORD_2, and the password is required",
        "task-runner-configuration-loader and sk-learn-compatible-estimators",
        "ROOT=data_2024 / data_2025, and mkdir -p build2026 or docker run -p 8080:80",
        "db/migrate/20260301120000_add_password.rb",
        "ReportAnn20260531B",
        "parseIso8601DateV2, Base64UrlEncoder, getS3Ec2Client and ed25519_sha512_verify",
        "dist/assets/index-B7xk29Lm4Qz1.js was built in 4be1f02a9c0d",
        "https://github.com/acme/shop/commit/4be1f02a9c0d3e4be1f02a9c0d3e4be1f02a9c0d",
        "originSessionId: 0b1f7c52-9d1e-4c3a-8f47-2a6e5d9c1b30",
        "| Field | Password |\n|---|---|\n| ann | required |",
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


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("Use {} for the feed.", KEY),
        ("https://acme.io/share/{}?view=1", "Zq4x7Kp29vLm4"),
        ("https://acme.io/data?appid={}", "0a1b2c3d4e5f60718293a4b5c6d7e8f9"),
        ("Changed to {}, the admin password.", "tulip88"),
        ("The staging passphrase is {}, see the wiki.", "green-tulip-vase"),
        ("The wifi password is {}.", "BlueMango"),
        ("Password for admin is {}", "sunny_day"),
        ('The root password is "{}".', "open the door"),
        ("The admin password was changed to {}.", "big-red-dog"),
        ("Das Passwort lautet {}", "Pflaume"),
        ("password - {}", "plumtree"),
        ("Log in with admin:{}", "Winter2026!"),
        ("creds: bob:{}", "qwerty123"),
        ("htpasswd -b users bob {}", "plum7788"),
        ('login("admin", "{}")', "Plum7788"),
        ("smbclient -U {} //files", "bob%plum77"),
        ("password: {}", "opensesame"),
    ],
)
def test_what_may_be_a_secret_is_masked_without_an_alarm(template, value):
    text = template.format(value)
    assert mask(text) == template.format("***")
    assert not find_secrets(text)


@pytest.mark.parametrize(
    ("reference", "bare"),
    [
        ("npm run seed -- --as ann", "npm run seed"),
        ("just seed ann", "just seed"),
        ("pnpm --filter web run seed ann", "pnpm --filter web run seed"),
        ("python -m shop.admin reset ann", "python -m shop.admin reset"),
        ("shop db load ann", "shop db load"),
        ("PR #12", "PR #12"),
        ("--region=eu", "--region=***"),
        ("https://ann@acme.io/a?id=7&b=c", "https://acme.io/a?id=***&b=***"),
        ("data/year=2026/a.csv", "data/year=2026/a.csv"),
    ],
)
def test_the_log_keeps_the_bare_reference(reference, bare):
    assert bare_reference(reference) == bare


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["https://", "a.io/", ":", "@", "?token=", KEY, " ", "&", "é", "\n"]))
)
def test_spans_are_ordered_and_masking_is_final(pieces):
    text = "".join(pieces)
    edges = [edge for span in find_secrets(text) for edge in span]
    assert edges == sorted(set(edges))
    assert not list(find_secrets(mask(text)))


@pytest.mark.parametrize(
    ("template", "password"),
    [
        ("Default credentials: postgres/{}", "482913"),
        ("**Login:** ann/{} on staging", "tulip88"),
        ("The default login is `admin` / `{}`.", "letmein"),
        ("creds admin:{}", "sunshine"),
        ("Test account: ann@acme.io / {}", "48291377"),
        ("默认账号 admin/{}", "tulip88"),
    ],
)
def test_the_password_of_a_login_pair_is_hidden(template, password):
    assert mask(template.format(password)) == template.format("***")


@pytest.mark.parametrize(
    "text",
    [
        "Credentials: src/auth",
        "Credentials: config/secrets2024.yml",
        "Login: admin/pages/login",
        "The login/logout flow",
    ],
)
def test_a_path_after_a_login_word_stays(text):
    assert mask(text) == text
