"""What may be requested. Notes are untrusted, and so is every redirect."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from verifier.lazy_regex import lazy
from verifier.masking import credential_spans, mask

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
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Refusal(NamedTuple):
    reason: str
    message: str


ACTS = Refusal("acts-when-fetched", "may act when fetched, so it was not requested")
NOT_A_PAGE = Refusal("not-a-page", "does not read as a page, so it was not requested")


def is_template(url: str) -> bool:
    """A pattern for addresses, not an address."""
    address = mask(url).replace("***", "0").partition("#")[0]
    return bool(_TEMPLATE.search(address) or _STAND_IN.search(address))


def refusal(url: str, allow_hosts: Iterable[str]) -> Refusal | None:
    """Why nothing must be contacted for `url`, as far as its text tells."""
    try:
        parts = urlsplit(url)
        host, port = host_and_port(parts)
    except ValueError:
        return Refusal("invalid-url", "is not a valid address")
    if parts.scheme not in ("http", "https"):
        return Refusal("other-scheme", "is not a web address")
    if "@" in parts.netloc or any(any(credential_spans(form)) for form in (url, unquote(url))):
        return Refusal("carries-secret", "carries a credential, so it is never requested")
    if is_template(url) or "***" in url:
        return Refusal("placeholder", "holds a placeholder")
    if is_allowed(host, port, allow_hosts):
        return None
    if _EXAMPLE_HOST.search(host):
        return Refusal("example-host", "is on a domain reserved for examples")
    is_private = not is_public(host) if is_address(host) else _INTERNAL_HOST.search(host)
    return private_host(host) if is_private else None


def private_host(host: str) -> Refusal:
    return Refusal("private-host", f"is on a private network; check it with --allow-host {host}")


def is_listed(url: str, patterns: Iterable[str]) -> bool:
    """In `request_urls`. Only `*` is special, and in a host's name it stays within the host."""
    parts = urlsplit(url)
    rest = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    if ".." in unquote(parts.path).split("/"):
        return False
    for pattern in patterns:
        scheme, _, address = pattern.partition("://") if "://" in pattern else ("", "", pattern)
        host, _, path = address.partition("/")
        wanted = ".*".join(map(re.escape, f"/{path}".split("*")))
        is_host = scheme in ("", parts.scheme) and is_allowed(*host_and_port(parts), [host])
        if is_host and re.fullmatch(wanted, rest):
            return True
    return False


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
