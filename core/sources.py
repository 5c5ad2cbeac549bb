"""Who published a page."""

import ipaddress
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from stancehouse.ids import content_id

if TYPE_CHECKING:
    from tldextract import TLDExtract

SOCIAL_MEDIA = frozenset(
    """
    facebook.com fb.com fb.me fb.watch instagram.com threads.net threads.com whatsapp.com wa.me
    twitter.com x.com t.co youtube.com youtu.be tiktok.com snapchat.com reddit.com redd.it
    t.me telegram.me telegram.org vk.com ok.ru linkedin.com pinterest.com tumblr.com quora.com
    bsky.app mastodon.social truthsocial.com gab.com rumble.com discord.com weibo.com 4chan.org
    """.split()
)
FACT_CHECKERS = frozenset(
    """
    snopes.com politifact.com factcheck.org fullfact.org leadstories.com checkyourfact.com
    africacheck.org truthorfiction.com logicallyfacts.com boomlive.in altnews.in newschecker.in
    factcheck.afp.com factcheckarabic.afp.com factuel.afp.com misbar.com fatabyyano.net
    verify-sy.com akeed.jo kashif.ps t4p.co saheeh.news matsda2sh.com norumors.net beamreports.com
    reuters.com/fact-check apnews.com/ap-fact-check usatoday.com/story/news/factcheck
    """.split()
)
_TRACKING = ("utm_", "fbclid", "gclid", "ocid", "igshid")


@cache
def _extractor() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@lru_cache(maxsize=50_000)
def host(url: str) -> str:
    """The host of an address, with or without its scheme; empty if it has none."""
    try:
        name = urlsplit(url.strip() if "//" in url else f"//{url.strip()}").hostname or ""
    except ValueError:
        return ""
    return name.rstrip(".").removeprefix("www.")


@lru_cache(maxsize=50_000)
def publisher(url: str) -> str:
    """The registered domain, so that arabic.cnn.com and edition.cnn.com are one source."""
    name = host(url)
    try:
        return str(ipaddress.ip_address(name))
    except ValueError:
        return _extractor()(name).top_domain_under_public_suffix or ".".join(name.split(".")[-2:])


@lru_cache(maxsize=50_000)
def page_key(url: str) -> str:
    """Equal for addresses that differ only in scheme, www, escapes, tracking or a last slash."""
    try:
        parts = urlsplit(url.strip() if "//" in url else f"//{url.strip()}")
        port = f":{parts.port}" if parts.port not in (None, 80, 443) else ""
    except ValueError:
        return url
    query = sorted(item for item in parse_qsl(parts.query) if not item[0].startswith(_TRACKING))
    # Some sites name a page by a bare query (show.php?101) or by a fragment (#!/story/1).
    bare = sorted(unquote(part) for part in parts.query.split("&") if part and "=" not in part)
    asked = "&".join(filter(None, [urlencode(query), *bare]))
    route = f"#{unquote(parts.fragment)}" if parts.fragment.startswith(("!", "/")) else ""
    return f"{host(url)}{port}{unquote(parts.path).rstrip('/')}?{asked}".rstrip("?") + route


def page_id(url: str) -> str:
    return content_id(page_key(url))


def is_on(url: str, sites: frozenset[str] | tuple[str, ...]) -> bool:
    """Whether a page is on one of these sites, subdomains included, or in a section of one."""
    address = page_key(url)
    page_host, page_path = host(url), address.partition("/")[2]
    for site in sites:
        section = page_key(site).partition("/")[2]
        if f".{page_host}".endswith(f".{host(site)}") and page_path.startswith(section):
            return True
    return False


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://")) and bool(host(url))
