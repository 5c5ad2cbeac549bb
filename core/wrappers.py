"""Addresses that stand for another page: archives, AMP caches, translations and redirects.

Only known services are seen through. Otherwise any site could borrow a trusted publisher's name
by putting its address in a parameter.
"""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, unquote

from stancehouse.addresses import host, is_address, is_web_address, split

_MOST_LAYERS = 10
_GOOGLE = r"google\.(?:com|[a-z]{2}|com?\.[a-z]{2})"
_TARGET_PARAMETERS = ("url", "u", "q", "to", "uddg", "z", "a")
_VIEWER_PARAMETERS = ("_x_tr_", "amp_js_v=", "amp_gsa=", "_gsa=", "amp_r=", "usqp=")
_CAPTURE = r"\d{4}[\d.*-]{0,16}(?:[a-z]{2}_)?|\*|newest|oldest|latest|save"
# An address starts at its scheme or, if it has none, after the time of the capture.
_EMBEDDED = re.compile(rf"/\??(?=https?(?::|%3A))|/(?:{_CAPTURE})/(?=[\w-]+\.)", re.IGNORECASE)
_SHORT_LINKS = """
    bit.ly bitly.com j.mp t.co tinyurl.com goo.gl ow.ly buff.ly is.gd v.gd cutt.ly cutt.us rb.gy
    t.ly tiny.cc rebrand.ly shorturl.at s.id dlvr.it ift.tt trib.al lnkd.in wp.me flip.it 2u.pw
    share.google search.app apple.news feedproxy.google.com feeds.feedburner.com link.medium.com
    bbc.in reut.rs nyti.ms wapo.st cnn.it aje.io aja.me ara.tv f24.my u.afp.com apne.ws
    perma.cc ghostarchive.org webcitation.org freezepage.com mvau.lt
""".split()


def _after_host(parts: SplitResult) -> str:
    return parts._replace(scheme="", netloc="").geturl()


def _in_query(parts: SplitResult) -> str | None:
    values = dict(parse_qsl(parts.query))
    targets = (values.get(name, "") for name in _TARGET_PARAMETERS)
    return next(filter(is_address, targets), None)


def _in_path(parts: SplitResult) -> str | None:
    rest = _after_host(parts)
    match = _EMBEDDED.search(rest)
    if not match:
        return _in_query(parts)
    target = rest[match.end() :]
    if target.lower().startswith(("http%3a", "https%3a")):
        target = unquote(target)
    # Servers and chat programs merge the two slashes of an address inside a path.
    return re.sub(r"(?i)^(https?):/*", r"\1://", target)


def _without_viewer(parts: SplitResult) -> SplitResult:
    kept = [part for part in parts.query.split("&") if not part.startswith(_VIEWER_PARAMETERS)]
    return parts._replace(query="&".join(kept))


def _in_amp_path(parts: SplitResult) -> str | None:
    match = re.fullmatch(r"/[a-z]+/(?:s/)?(.+)", _after_host(_without_viewer(parts)))
    return f"https://{match[1]}" if match else None


def _in_translated_host(parts: SplitResult) -> str:
    """Reads the host that Google spells with a dash for a dot, and two dashes for a dash."""
    values = dict(parse_qsl(parts.query))
    encodings = values.get("_x_tr_enc", "").split(",")
    # The start of a long host is moved to a parameter.
    label = values.get("_x_tr_hp", "") + (parts.hostname or "").partition(".")[0]
    if "1" in encodings:
        label = label.removeprefix("1-")
    if "0" in encodings:
        label = label.removeprefix("0-")
    name = "-".join(piece.replace("-", ".") for piece in label.split("--"))
    if "0" in encodings:
        name = f"xn--{name}"
    return _without_viewer(parts)._replace(scheme="https", netloc=name).geturl()


def _in_yandex_path(parts: SplitResult) -> str | None:
    match = re.search(r"/(https?)/(.+)", _after_host(parts))
    return f"{match[1]}://{match[2]}" if match else None


def _in_cache_query(parts: SplitResult) -> str | None:
    match = re.match(r"cache:(?:[\w-]{12}:)?(\S+)", dict(parse_qsl(parts.query)).get("q", ""))
    return match[1] if match else None


def _in_bing_query(parts: SplitResult) -> str:
    encoded = dict(parse_qsl(parts.query)).get("u", "").removeprefix("a1")
    return base64.urlsafe_b64decode(f"{encoded}==").decode()


def _between(start: str, end: str) -> Callable[[SplitResult], str]:
    return lambda parts: unquote(_after_host(parts).partition(start)[2].partition(end)[0])


def _nowhere(_: SplitResult) -> None:
    return None


@dataclass(frozen=True)
class _Wrapper:
    """A service whose addresses stand for other pages.

    `place` is a pattern for the start of its host and path, and `read` finds the page's address.
    """

    place: str
    read: Callable[[SplitResult], str | None]


_COPIES = (
    _Wrapper(r"(?:web|wayback)\.archive\.org/|archive\.org/web/", _in_path),
    _Wrapper(r"archive\.(?:today|ph|is|li|vn|md|fo)/", _in_path),
    _Wrapper(r"(?:wayback\.archive-it\.org|arquivo\.pt|web\.archive\.bibalex\.org)/", _in_path),
    _Wrapper(r"webarchive\.(?:loc\.gov|org\.uk|nationalarchives\.gov\.uk)/", _in_path),
    _Wrapper(r"(?:timetravel\.mementoweb\.org|megalodon\.jp)/", _in_path),
    _Wrapper(r"(?:12ft\.io|r\.jina\.ai|outline\.com|removepaywall\.com|smry\.ai)/", _in_path),
    _Wrapper(r"webcache\.googleusercontent\.com/", _in_cache_query),
    _Wrapper(rf"{_GOOGLE}/amp/|(?:[\w-]+\.)?(?:cdn\.ampproject\.org|bing-amp\.com)/", _in_amp_path),
    _Wrapper(r"[\w-]+\.translate\.goog/", _in_translated_host),
    _Wrapper(rf"translate\.(?:{_GOOGLE}|googleusercontent\.com|yandex\.(?:com|ru))/", _in_query),
    _Wrapper(r"(?:translatetheweb|microsofttranslator)\.com/", _in_query),
    _Wrapper(r"translated\.turbopages\.org/", _in_yandex_path),
)
_REDIRECTS = (
    _Wrapper(rf"{_GOOGLE}/url/|news\.{_GOOGLE}/", _in_query),
    _Wrapper(r"bing\.com/news/apiclick\.aspx/|duckduckgo\.com/l/", _in_query),
    _Wrapper(r"bing\.com/ck/a/", _in_bing_query),
    _Wrapper(r"r\.search\.yahoo\.com/", _between("/RU=", "/R")),
    _Wrapper(r"lm?\.(?:facebook|instagram|messenger|threads)\.(?:com|net)/", _in_query),
    _Wrapper(
        r"(?:m\.)?(?:facebook\.com/l\.php|youtube\.com/redirect|vk\.com/away\.php)/", _in_query
    ),
    _Wrapper(r"linkedin\.com/(?:redir|safety/go)/|out\.reddit\.com/|t\.me/iv/", _in_query),
    _Wrapper(r"(?:t\.umblr\.com|slack-redir\.net|go\.bsky\.app/redirect)/", _in_query),
    _Wrapper(r"[\w-]+\.safelinks\.protection\.outlook\.com/", _in_query),
    _Wrapper(r"urldefense\.com/", _between("/__", "__;")),
    _Wrapper(r"href\.li/", _in_path),
    _Wrapper(r"medium\.com/p/|substack\.com/(?:home|inbox)/post/", _nowhere),
    _Wrapper(f"(?:{'|'.join(map(re.escape, _SHORT_LINKS))})/", _in_query),
)


@lru_cache(maxsize=50_000)
def _wrapper(url: str) -> _Wrapper | None:
    if not host(url):
        return None
    place = f"{host(url)}{split(url).path}/"
    return next((one for one in (*_COPIES, *_REDIRECTS) if re.match(one.place, place)), None)


def _inner(url: str) -> str | None:
    """The address one layer in, if this is a wrapper's and names one."""
    wrapper = _wrapper(url)
    try:
        target = wrapper.read(split(url)) if wrapper else None
    except ValueError:
        return None
    if not target or not is_address(target):
        return None
    return target if is_web_address(target) else f"https://{target}"


def original(url: str) -> str:
    """The address of the page itself, as far in as its wrappers name it."""
    for _ in range(_MOST_LAYERS):
        inner = _inner(url)
        if inner is None:
            break
        url = inner
    return url


def hides_publisher(url: str) -> bool:
    """Whether an address, such as a short link, stands for a page that it does not name."""
    return _wrapper(original(url)) is not None


def is_copy_address(url: str) -> bool:
    """Whether an address's own host serves another's page, as an archive does."""
    return _wrapper(url) in _COPIES
