"""What an address says of itself: a page to read, or something that may act when fetched.

HEAD is no protection, since many frameworks run the GET handler for it.
"""

from __future__ import annotations

import posixpath
import re
from enum import Enum, auto
from urllib.parse import parse_qsl, unquote, urlsplit

from verifier.lazy_regex import lazy
from verifier.masking import mask


class Shape(Enum):
    PAGE = auto()  # or a health check
    PLAIN = auto()  # only names and numbers: a page if its sentence calls it one
    OTHER = auto()  # an API, a script, a query, a part that may be a key
    ACTION = auto()


ACTION_VERBS = frozenset(
    "abort accept activate add apply approve archive backfill ban build bump cancel charge clean "
    "cleanup clear close confirm create deactivate decline delete deploy destroy disable dispatch "
    "drain drop empty enable enqueue erase evict exec execute expire fire flush force generate "
    "import impersonate init invalidate invite invoke kick kill launch lock merge migrate notify "
    "nuke pause pay ping promote provision prune publish purge push reboot rebuild recompute "
    "redeem redeploy refresh refund regenerate reindex reject reload remove renew replay reseed "
    "reset restart restore resume resync retry revalidate revert revoke rollback rotate run seed "
    "send set shutdown start stop submit subscribe suspend switch sync terminate toggle trigger "
    "truncate turn undo uninstall unlock update upgrade upload verify vote wipe".split()
)
_MACHINE_WORDS = frozenset(
    "become bust callback cron halt heartbeat hook hooks install job magic mail poweroff scrub "
    "setup webhook webhooks".split()
)
# What follows a record's number is done to it, and the others throw a switch.
_OPERATES = lazy(r"[a-z]/\d++/[a-z_-]+$|/(?:on|off|open|up|down)$")
_ENDS_SESSION = lazy(r"unsubscribe|/(?:unsub|opt.?out|log.?(?:out|off)|sign.?out)(?:[/.]|$)")
_LONGEST_COMMAND = 3  # words; "how-to-reset-a-password" is a title

# Whatever their paths say, these hosts only show things.
_PUBLISHER = lazy(
    r"^(?:docs?|developers?|learn|help|blog|manual)\.[^.]+\.|(?:^|\.)(?:github\.(?:com|io)"
    r"|githubusercontent\.com|gitlab\.(?:com|io)|codeberg\.org|bitbucket\.org|readthedocs\.(?:io|org)"
    r"|wikipedia\.org|stackoverflow\.com|stackexchange\.com|pypi\.org|npmjs\.com|crates\.io|go\.dev"
    r"|rubygems\.org|arxiv\.org|doi\.org|ietf\.org|rfc-editor\.org|w3\.org|medium\.com|dev\.to)$"
    r"|^docs\.rs$"
)
# Here even the front page runs someone's function, or counts as a sign of life.
_RUNS_CODE = lazy(
    r"^(?:(?:web)?hooks?|click|track|ping)\.|(?:^|\.)(?:hc-ping|cronitor|nosnch|pipedream|webhook"
    r"|lambda-url|execute-api|cloudfunctions|azurewebsites|ifttt|zapier)\.|\.(?:workers\.dev|run\.app)$"
)
_READING_HOST = lazy(r"^(?:wiki|docs?|status|grafana|confluence|handbook|kb)[.-]")
_READING_FOLDER = lazy(
    r"/(?:docs?|documentation|wiki|blog|guides?|manual|handbook|reference|help|faq|tutorials?"
    r"|articles?|news|runbooks?|changelog|readme|about|pricing|dashboards?|swagger(?:-ui)?|redoc)"
    r"(?:/|$)|^/d/"
)
_DOCUMENT = lazy(r"\.(?:md|rst|txt|pdf|png|jpe?g|gif|svg)$|/(?:openapi|swagger)\.(?:json|ya?ml)$")
_HEALTH_CHECK = lazy(
    r"/_{0,2}(?:health(?:z|y|[-_]?check)?|readyz?|readiness|livez?|liveness|status|metrics|version)$"
)
_API = lazy(
    r"^(?:[\w-]+[.-])?(?:api|rpc)[.-]|/(?:api|v\d+|graphql|rpc|rest|functions|cgi-bin)(?:/|$)"
)
_BACK_OFFICE = lazy(r"/(?:admin|internal|debug|actuator|auth|oauth2?|log-?in|sign-?in|tasks?|-)/.")
_PLAIN_PATH = lazy(r"(?:[/\w@:,()~+ -]|\.\d)*+")
# Parameters that choose what is shown.
_VIEW_PARAMETER = lazy(
    r"utm_\w+|var-.+|hl|lang|locale|page|p|q|query|search|sort|tab|view|v|version|ref|plain|title"
    r"|highlight|orgid|from|to|viewpanel|pageid|theme"
)


def shape_of(url: str) -> Shape:
    """`url` is a valid web address."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    written = posixpath.normpath(unquote(parts.path) or "/")
    path, query = written.lower(), parse_qsl(parts.query, keep_blank_values=True)
    if _RUNS_CODE.search(host) or _ENDS_SESSION.search(path):
        return Shape.ACTION
    if unknown := [pair for pair in query if not _VIEW_PARAMETER.fullmatch(pair[0].lower())]:
        acts = any(_commands(" ".join(pair), ACTION_VERBS) for pair in unknown)
        return Shape.ACTION if acts else Shape.OTHER
    if mask(url) != url:
        return Shape.OTHER
    if _DOCUMENT.search(path) or (_PUBLISHER.search(host) and not _API.search(host)):
        return Shape.PAGE
    # A manual has pages about hooks and jobs.
    signs = ACTION_VERBS if _READING_FOLDER.search(path) else ACTION_VERBS | _MACHINE_WORDS
    if any(_commands(name, signs) for name in (*written.split("/"), *dict(query).values())):
        return Shape.ACTION
    if _HEALTH_CHECK.search(path):
        return Shape.PAGE
    return _shape_of_names(host, path)


def _shape_of_names(host: str, path: str) -> Shape:
    folder = _READING_FOLDER.search(path)
    # `/docs/api/orders` and `/api/docs` are manuals, while `/api/docs/7` is a record.
    before_manual = path[: folder.start()] if folder else path
    if _API.search(host + before_manual) and not (folder and folder.end() == len(path)):
        return Shape.OTHER
    name = re.sub(r"\.html?$", "", path)
    if _BACK_OFFICE.search(path) or not _PLAIN_PATH.fullmatch(name):
        return Shape.OTHER
    if folder or path == "/" or name != path or _READING_HOST.search(host):
        return Shape.PAGE
    return Shape.OTHER if _OPERATES.search(path) else Shape.PLAIN


def _commands(segment: str, signs: frozenset[str]) -> bool:
    """Such as `seed`, `rerun`, `clearCache` or `send-reminders.php`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", segment)
    if len(words) > _LONGEST_COMMAND:
        words = words[:1]
    return any({word, re.sub("^(?:re|un)", "", word)} & signs for word in map(str.lower, words))
