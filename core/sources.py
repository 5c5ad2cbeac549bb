"""Who published a page."""

import ipaddress
import re
import unicodedata
from collections import deque
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from stancehouse.addresses import host, is_address, is_file_name, is_under
from stancehouse.page_keys import page_key
from stancehouse.text.normalise import normalise, words
from stancehouse.wrappers import hides_publisher, is_copy_address, original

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
# All pages behind short links share it, since any two of them may be one publisher's.
UNKNOWN_PUBLISHER = "unknown publisher"

# Hosts that give each blog a subdomain, and that the Public Suffix List lacks.
_BLOG_DOMAINS = """
    wordpress.com home.blog news.blog substack.com medium.com tumblr.com weebly.com ghost.io
    livejournal.com typepad.com over-blog.com canalblog.com beehiiv.com hashnode.dev blogfa.com
    jimdofree.com mystrikingly.com ahlamontada.com ahlamontada.net yoo7.com maktoobblog.com
""".split()
# A pattern for the start of a page's key, and the one name of the blog that it is on.
_BLOGS = {
    r"medium\.com/@([^/?#]+)": "medium.com/@{}",
    r"([\w-]+)\.medium\.com(?![\w.-])": "medium.com/@{}",
    r"medium\.com/([^/?#]+)": "medium.com/{}",
    r"(?:open\.)?substack\.com/(?:pub/|@)([\w-]+)": "{}.substack.com",
    r"([\w-]+)\.files\.wordpress\.com(?![\w.-])": "{}.wordpress.com",
    r"([\w-]+)\.blogspot\.(?:com?\.)?[a-z]{2}(?![\w.-])": "{}.blogspot.com",
    r"sites\.google\.com/(?:view|site)/([^/?#]+)": "sites.google.com/view/{}",
    r"((?:dev\.to|write\.as|note\.com|blogs\.mediapart\.fr)/[^/?#]+)": "{}",
    r"((?:steemit\.com|hive\.blog|teletype\.in|paragraph\.com)/@[^/?#]+)": "{}",
}
_ACCENTS_AND_STOPS = re.compile("[\u0300-\u036f.']")
_AROUND_A_NAME = frozenset(words("the صحيفة جريدة موقع قناة"))


@cache
def _extractor() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(
        suffix_list_urls=(),
        cache_dir=None,
        include_psl_private_domains=True,
        extra_suffixes=_BLOG_DOMAINS,
    )


def _readable_host(url: str) -> str:
    """The host, with an Arabic domain in its own letters however it was written."""
    name = host(url)
    if "xn--" in name:
        with suppress(UnicodeError):
            return name.encode().decode("idna")
    return name


def _blog(url: str) -> str | None:
    """The name of the blog that a page is on, if it is on a known host of blogs."""
    for pattern, name in _BLOGS.items():
        if match := re.match(pattern, page_key(url).lower()):
            return name.format(match[1])
    return None


def _ip_address(name: str) -> str | None:
    try:
        return str(ipaddress.ip_address(name))
    except ValueError:
        return None


def _registered_domain(name: str) -> str:
    domain = _extractor()(name).top_domain_under_public_suffix or ".".join(name.split(".")[-2:])
    # A host such as an office's own server has only a name.
    return domain if is_address(domain) or is_file_name(domain) else _folded(domain)


def _folded(name: str) -> str:
    """One spelling for "The Al-Watan", "al watan" and "AlWatán"."""
    plain = _ACCENTS_AND_STOPS.sub("", unicodedata.normalize("NFD", normalise(name)))
    parts = deque(words(plain.replace("&", " and ")))
    while len(parts) > 1 and parts[0] in _AROUND_A_NAME:
        parts.popleft()
    while len(parts) > 1 and parts[-1] in _AROUND_A_NAME:
        parts.pop()
    return re.sub(r"\bal ", "al", " ".join(parts)) or name.strip()


@lru_cache(maxsize=50_000)
def publisher(url: str) -> str:
    """Who published a page: its registered domain, or its blog on a host of blogs.

    So arabic.cnn.com, edition.cnn.com and an archive's copy of either are one publisher. Given a
    name in place of an address, it gives that name's one spelling.
    """
    if is_file_name(url):
        return url.lower()
    if not is_address(url):
        return _ip_address(url) or _folded(url)
    if hides_publisher(url):
        return UNKNOWN_PUBLISHER
    url = original(url)
    return _blog(url) or _ip_address(host(url)) or _registered_domain(_readable_host(url))


def source_of(url: str | None, named: str) -> str:
    """A document's `source`: by its address, else by the publisher or file that was `named`.

    Its own result, given as `named`, comes back unchanged.
    """
    if url and is_address(url):
        return publisher(url)
    return named if is_file_name(named) else publisher(named)


def _bare_name(source: str) -> str:
    return source.partition(".")[0].replace("-", "").replace(" ", "").removeprefix("the")


def same_publisher(one: str, other: str) -> bool:
    """Whether two addresses or names may be one publisher's, as Daily Star and dailystar.com."""
    one, other = publisher(one), publisher(other)
    if one == other:
        return bool(one)
    if "." in one and "." in other:
        return False
    return _bare_name(one) == _bare_name(other)


class _Place(NamedTuple):
    host: str
    path: str


@lru_cache(maxsize=50_000)
def _place(url: str) -> _Place:
    """Where the page itself is, behind any wrappers."""
    return _Place(_readable_host(original(url)), page_key(url).partition("/")[2])


@lru_cache(maxsize=50_000)
def _is_whole_blog(site: str) -> bool:
    """Whether a site is a blog, which may have several addresses, and not a section of one."""
    key = page_key(site).lower()
    if "/" in key:
        return key == _blog(site)
    return key.partition(".")[2] in (*_BLOG_DOMAINS, "blogspot.com")


def _is_on_site(url: str, site: str) -> bool:
    page, place = _place(url), _place(site)
    is_whole_site = not place.path
    if is_whole_site and is_under(host(url), place.host) and is_copy_address(url):
        return True
    if _is_whole_blog(site):
        return publisher(url) == publisher(site)
    return is_under(page.host, place.host) and page.path.startswith(place.path)


def is_on(url: str, sites: frozenset[str] | tuple[str, ...]) -> bool:
    """Whether a page is on one of these sites, subdomains included, or in a section of one.

    An archive's copy is on the page's own site, and on the archive's too.
    """
    return any(_is_on_site(url, site) for site in sites)
