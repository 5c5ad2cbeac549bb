"""One key for all the addresses of a page. Keys are stored, so an address must keep its key."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlencode

from stancehouse.addresses import host, is_under, split
from stancehouse.ids import content_id
from stancehouse.wrappers import original

# Whole names, since utm_zone is a place on a map.
_TRACKING = frozenset(
    """
    fbclid gclid igshid utm_source utm_medium utm_campaign utm_term utm_content utm_id utm_name
    utm_cid utm_reader utm_referrer utm_social utm_social-type utm_brand utm_source_platform
    utm_creative_format utm_marketing_tactic utm_channel utm_hp_ref
    """.split()
)
# Elsewhere, `ocid` may be the id of a public contract.
_TRACKED_BY_OCID = ("msn.com", "bbc.com", "bbc.co.uk", "microsoft.com", "bing.com")
# Fragments by which a script chooses the page: #!/story/1, #story/1, #id=1.
_ROUTE = re.compile(r"[!/?]|[\w-]+/|\w*id=", re.IGNORECASE)
_LOOKS_ESCAPED = re.compile("%(?=[0-9A-Fa-f]{2})")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def _unescaped(piece: str, delimiters: str) -> str:
    """A piece of an address with its escapes read, but for those that would change its meaning."""
    text = _LOOKS_ESCAPED.sub("%25", unquote(piece, errors="surrogateescape"))
    for delimiter in delimiters:
        text = text.replace(delimiter, f"%{ord(delimiter):02X}")
    # Older Arabic sites escape Windows-1256, whose bytes are not UTF-8.
    return _STRAY_BYTE.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", text)


def _is_tracking(name: str, site: str) -> bool:
    if name == "ocid":
        return any(is_under(site, domain) for domain in _TRACKED_BY_OCID)
    return name in _TRACKING


def _query_key(query: str, site: str) -> str:
    parts = [part for part in query.split("&") if part]
    named = "&".join(part for part in parts if "=" in part)
    pairs = parse_qsl(named, keep_blank_values=True, errors="surrogateescape")
    kept = [(name, value) for name, value in pairs if not _is_tracking(name, site)]
    # By name alone, since the order of one name's values can matter.
    kept.sort(key=lambda pair: pair[0])
    # Some sites name a page by a bare query, such as show.php?101.
    bare = [_unescaped(part, "&=#") for part in parts if "=" not in part]
    return "&".join(filter(None, [urlencode(kept, errors="surrogateescape"), *bare]))


@lru_cache(maxsize=50_000)
def page_key(url: str) -> str:
    """A page's address without its wrappers, scheme, www and tracking, in one spelling."""
    url = original(url)
    try:
        parts = split(url)
        port = f":{parts.port}" if parts.port not in (None, 80, 443) else ""
        query = _query_key(parts.query, host(url))
    except ValueError:
        return url
    path = "/".join(_unescaped(folder, "/?#") for folder in parts.path.rstrip("/").split("/"))
    key = f"{host(url)}{port}{path}"
    if query:
        key += f"?{query}"
    if _ROUTE.match(parts.fragment):
        key += "#" + "/".join(_unescaped(step, "/") for step in parts.fragment.split("/"))
    return key


def page_id(url: str) -> str:
    """A hash that stands for a page where its address must not be kept."""
    return content_id(page_key(url))
