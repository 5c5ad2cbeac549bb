"""Web addresses as they are written, whoever published the page."""

import re
from functools import lru_cache
from urllib.parse import SplitResult, urljoin, urlsplit

_SCHEME = re.compile(r"(?:[A-Za-z][A-Za-z0-9+-]*:)?//")
_DOMAIN = re.compile(r"(?:[\w-]+\.)+(?:[^\W\d_][\w-]+|\d+)\.?(?::\d+)?(?:[/?#]|$)")
_FILE_NAME = re.compile(
    r"[^/]*\.(?:[ct]sv|tab|xls[xm]?|ods|json(?:l|ld)?|ndjson|parquet|html?|pdf|te?xt|md)",
    re.IGNORECASE,
)


def split(url: str) -> SplitResult:
    """The parts of an address, with or without its scheme. An invalid one is a ValueError."""
    url = url.strip()
    return urlsplit(url if _SCHEME.match(url) else f"//{url}")


@lru_cache(maxsize=50_000)
def host(url: str) -> str:
    """The host of an address, with or without its scheme; empty if it has none."""
    try:
        name = split(url).hostname or ""
    except ValueError:
        return ""
    return name.rstrip(".").removeprefix("www.")


def is_under(name: str, domain: str) -> bool:
    """Whether a host is this domain, or a subdomain of it."""
    return f".{name}".endswith(f".{domain}")


def is_web_address(url: str) -> bool:
    """Whether an address can be fetched or linked to."""
    return url.lower().startswith(("http://", "https://")) and bool(host(url))


def is_file_name(text: str) -> bool:
    """Whether a text such as report.pdf, which looks like a domain, names a file of documents."""
    return bool(_FILE_NAME.fullmatch(text))


def is_address(text: str) -> bool:
    """Whether a text is an address or a domain, and not the name of a publisher or a file."""
    text = text.strip()
    if _SCHEME.match(text):
        return bool(host(text))
    return bool(_DOMAIN.match(text)) and not is_file_name(text)


def absolute(link: str, base: str | None) -> str:
    """The address that a link on the page at `base` leads to."""
    link = link.strip()
    if not link or not base or link.startswith("www."):
        return link
    try:
        return link if is_web_address(link) else urljoin(base, link)
    except ValueError:
        return link
