"""What may be requested. Notes are untrusted, and so is every redirect."""

from __future__ import annotations

import ipaddress
import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from verifier.lazy_regex import lazy
from verifier.masking import mask

_TEMPLATE = lazy(
    r"[{}<>*…]|\$[A-Za-z_(]|\.\.\.(?!\w)|/:[A-Za-z]|/\[\w|%s|^\w+://[^/]*:[A-Za-z_]+(?:/|$)"
)
_STAND_IN = lazy(
    r"(?<![A-Za-z0-9])[xX]{3,}+|[/=.](?:your|YOUR|Your)[-_A-Z]"
    r"|[/.](?:my|your)-?(?:org|company|domain|site|host|server)\b"
    r"|[/=](?:[A-Z]++_)*+(?:ID|KEY|NAME|TOKEN|OWNER|REPO|USER(?:NAME)?|HOST|PORT|VERSION|ORG)\b"
    r"|/(?:owner|org|user(?:name)?)/repo\b|/path/to/"
)
_EXAMPLE_HOST = lazy(r"(?:^|\.)(?:example(?:\.com|\.org|\.net)?|invalid)$")
_INTERNAL_HOST = lazy(
    r"^[^.]*$|\.(?:localhost|localdomain|local|internal|intranet|corp|lan|home|home\.arpa|test|svc)$"
)
_ACTION_WORDS = (
    "unsubscribe|unsub|opt-?out|log-?out|sign-?out|sign_out|delete|destroy|purge|revoke|reset"
    "|confirm|approve|activate|deactivate|verify|cancel|trigger|restart|reboot|shutdown|reload"
    "|flush|revalidate|redeploy|buildwithparameters|magic-?link"
)
_ACTION = lazy(
    rf"/(?:(?:{_ACTION_WORDS})(?:[-_](?:password|e?mail|account|all|cache|db))?(?:\.php|\.aspx?)?"
    r"|(?:[\w-]{0,30}[-_])?(?:web-?)?hooks?(?:[-_]test)?|cron|(?:password-reset))(?:/|$)",
    re.IGNORECASE,
)
_ACTION_AT_END = lazy(r"/job/.*/build/?$|/(?:api|admin)/(?:.*/)?(?:deploy|run|send|start|stop)$")
_ACTION_IN_QUERY = lazy(
    rf"(?:^|&)(?:(?:action|do|cmd|op)=)?(?:{_ACTION_WORDS})(?:[=&]|$)", re.IGNORECASE
)
_ACTION_HOST = lazy(r"^(?:(?:web)?hooks?|unsubscribe|click)\.|(?:^|\.)(?:hc-ping|cronitor)\.")
_MANUAL = lazy(r"^(?:docs?|developers?|learn)\.|/(?:docs?|reference|guides?|wiki|blob|tree)/")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Refusal(NamedTuple):
    reason: str
    message: str


def is_template(url: str) -> bool:
    """A pattern for addresses, not an address."""
    address = mask(url).replace("***", "0").partition("#")[0]
    return bool(_TEMPLATE.search(address) or _STAND_IN.search(address))


def refusal(url: str, allow_hosts: Iterable[str]) -> Refusal | None:
    """Why `url` must not be requested, as far as its text tells."""
    try:
        parts = urlsplit(url)
        host, port = host_and_port(parts)
    except ValueError:
        return Refusal("invalid-url", "is not a valid address")
    if parts.scheme not in ("http", "https"):
        return Refusal("other-scheme", "is not a web address")
    if "@" in parts.netloc or any(mask(form) != form for form in (url, unquote(url))):
        return Refusal("carries-secret", "carries a credential, so it is never requested")
    if is_template(url) or "***" in url:
        return Refusal("placeholder", "holds a placeholder")
    if _acts(host, unquote(parts.path), unquote(parts.query)):
        return Refusal("acts-when-fetched", "may act when fetched, so it is never requested")
    if is_allowed(host, port, allow_hosts):
        return None
    if _EXAMPLE_HOST.search(host):
        return Refusal("example-host", "is on a domain reserved for examples")
    is_private = not is_public(host) if is_address(host) else _INTERNAL_HOST.search(host)
    return private_host(host) if is_private else None


def private_host(host: str) -> Refusal:
    return Refusal("private-host", f"is on a private network; check it with --allow-host {host}")


def host_and_port(parts: SplitResult) -> tuple[str, int]:
    host = (parts.hostname or "").rstrip(".")
    if not host or not re.fullmatch(r"[\w.:%-]+", host):
        raise ValueError("no valid host")
    return host, parts.port or (443 if parts.scheme == "https" else 80)


def is_allowed(host: str, port: int, patterns: Iterable[str]) -> bool:
    """A pattern is `host`, `host:port` or `*.domain`."""
    name = f"[{host}]" if ":" in host else host
    for pattern in map(str.lower, patterns):
        if pattern in (host, name, f"{name}:{port}"):
            return True
        if pattern.startswith("*.") and any(
            fnmatchcase(form, pattern) for form in (host, f"{host}:{port}")
        ):
            return True
    return False


def is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        # These IPv6 forms reach an IPv4 address.
        if inner := parsed.ipv4_mapped or parsed.sixtofour:
            parsed = inner
        elif parsed in _NAT64:
            parsed = ipaddress.IPv4Address(parsed.packed[-4:])
        elif parsed.is_site_local:
            return False
    return parsed.is_global and not parsed.is_multicast and not parsed.is_reserved


def is_loopback(host: str) -> bool:
    if is_address(host):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost" or host.endswith(".localhost")


def _acts(host: str, path: str, query: str) -> bool:
    if _ACTION_HOST.search(host) or _ACTION_IN_QUERY.search(query):
        return True
    path = posixpath.normpath(path or "/")
    if "unsubscribe" in path.lower():
        return True
    is_manual = not query and _MANUAL.search(host + path)  # a page about webhooks is no webhook
    return not is_manual and bool(_ACTION.search(path) or _ACTION_AT_END.search(path))
