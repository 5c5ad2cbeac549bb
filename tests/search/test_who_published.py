import base64
import json
from datetime import date
from urllib.parse import quote, quote_from_bytes

import pytest
from hypothesis import example, given, seed
from hypothesis import strategies as st

from stancehouse.addresses import host
from stancehouse.ids import content_id
from stancehouse.page_keys import page_key
from stancehouse.search.documents import SUFFIXES, make_document, read_documents
from stancehouse.search.exclusions import Exclusions
from stancehouse.settings import SearchSettings
from stancehouse.sources import (
    FACT_CHECKERS,
    SOCIAL_MEDIA,
    UNKNOWN_PUBLISHER,
    is_on,
    publisher,
    same_publisher,
    source_of,
)
from stancehouse.web.extraction import Article
from stancehouse.wrappers import hides_publisher

PAGE = "https://ar.salt-wire.example/mills/7?part=2"
BARE = PAGE.removeprefix("https://")
ESCAPED = quote(PAGE, safe="")
WRAPPED = [
    f"https://web.archive.org/web/20250102030405/{PAGE}",
    f"http://web.archive.org/web/20250102030405id_/{BARE}",
    f"web.archive.org/web/2025/https:/{BARE}",
    f"https://web.archive.org/web/*/{ESCAPED}",
    f"https://wayback.archive-it.org/4321/20250102030405/{PAGE}",
    f"https://archive.ph/2025.01.02-030405/{PAGE}",
    f"https://archive.today/newest/{BARE}",
    f"https://archive.is/o/Qx7Lp/{PAGE}",
    f"https://archive.ph/?run=1&url={ESCAPED}",
    f"https://www.google.com.eg/amp/s/{BARE}",
    f"https://ar-salt--wire-example.cdn.ampproject.org/v/s/{BARE}&amp_js_v=0.1&usqp=mq",
    "https://ar-salt--wire-example.translate.goog/mills/7?part=2&_x_tr_sl=ar&_x_tr_tl=en",
    "https://wire-example.translate.goog/mills/7?part=2&_x_tr_hp=ar-salt--",
    f"https://translate.google.com/translate?sl=ar&u={ESCAPED}",
    f"https://translated.turbopages.org/proxy_u/ar-en.en.1f/https/{BARE}",
    f"https://webcache.googleusercontent.com/search?q=cache:AbCdEfGhIjKl:{ESCAPED}+mills",
    f"https://www.google.com/url?sa=t&q=&url={ESCAPED}",
    f"https://l.facebook.com/l.php?u={ESCAPED}&h=AT0",
    f"https://www.youtube.com/redirect?q={ESCAPED}",
    f"https://eur01.safelinks.protection.outlook.com/?url={ESCAPED}&data=05",
    f"https://www.bing.com/ck/a?u=a1{base64.urlsafe_b64encode(PAGE.encode()).decode().strip('=')}",
    f"https://r.search.yahoo.com/_ylt=A/RV=2/RU={ESCAPED}/RK=2/RS=x",
    f"https://href.li/?{PAGE}",
]


@pytest.mark.parametrize("url", WRAPPED)
def test_a_wrapped_page_is_the_page_itself(url):
    nested = "https://www.google.com/url?q=" + quote(f"https://archive.ph/newest/{url}", safe="")
    for address in (url, nested):
        assert publisher(address) == "salt-wire.example"
        assert page_key(address) == BARE
        assert is_on(address, ("salt-wire.example/mills",))
        assert not is_on(address, SOCIAL_MEDIA)
    assert host(nested) == "google.com"


def test_an_archived_origin_does_not_support_its_claim_nor_exclude_the_archive():
    rules = Exclusions(SearchSettings(), "The mills shut", origins=(WRAPPED[0],))
    assert rules.of_address("https://salt-wire.example/more") == "origin"
    assert rules.of_address("https://web.archive.org/web/2025/https://other.example/") is None
    assert rules.of_address("https://web.archive.org/web/2025/https://x.com/a") == "social_media"


def test_an_archive_can_itself_be_excluded():
    assert is_on(WRAPPED[0], ("archive.org",))
    assert is_on("https://archive.ph/newest/https://misbar.com/a", FACT_CHECKERS)


@pytest.mark.parametrize(
    "path", [f"go?url={ESCAPED}", f"web/20250102030405/{PAGE}", f"amp/s/{BARE}"]
)
def test_a_site_cannot_borrow_a_publishers_name(path):
    assert publisher(f"https://sly.example/{path}") == "sly.example"
    assert publisher(f"https://web.archive.org.sly.example/{path}") == "sly.example"


def test_pages_whose_publisher_is_hidden_share_one_publisher_but_no_key():
    hidden = [
        "https://archive.ph/Qx7Lp",
        "https://archive.ph/qx7lp",
        "https://bit.ly/3mill",
        "https://perma.cc/AB12-CD34",
        "https://news.google.com/rss/articles/CBMiXyz?oc=5",
        "https://web.archive.org/web/2025/https://tinyurl.com/mill",
        "https://archive.ph/newest/" * 50 + PAGE,
    ]
    assert all(map(hides_publisher, hidden))
    assert {source_of(url, "archive.ph") for url in hidden} == {UNKNOWN_PUBLISHER}
    assert len(set(map(page_key, hidden))) == len(hidden)
    assert not any(map(hides_publisher, WRAPPED))


@pytest.mark.parametrize(
    ("blog", "urls"),
    [
        ("ann.wordpress.com", ["https://ann.wordpress.com/a", "http://ann.files.wordpress.com/b"]),
        ("ann.substack.com", ["https://ann.substack.com/p/a", "open.substack.com/pub/ann/p/a"]),
        ("medium.com/@ann", ["https://medium.com/@Ann/a-1f", "https://ann.medium.com/a-1f"]),
        ("ann.blogspot.com", ["https://ann.blogspot.com/a", "https://ann.blogspot.com.eg/a"]),
        ("sites.google.com/view/ann", ["https://sites.google.com/view/ann/home"]),
    ],
)
def test_each_blog_on_a_host_is_a_publisher(blog, urls):
    for url in [*urls, blog]:
        neighbour = url.replace("ann", "anna").replace("Ann", "anna")
        assert publisher(url) == blog != publisher(neighbour)
        assert is_on(url, (blog,))
        assert not is_on(neighbour, (blog,))


@pytest.mark.parametrize(
    ("source", "spellings"),
    [
        ("salt-wire.example", [PAGE, "salt-wire.example/2025/a.html", "WWW.Salt-Wire.example"]),
        ("cafe courier", ["The Café Courier", "CAFE  COURIER", "Cafe Courier, The"]),
        ("almina", ["Al-Mina", "al Mina", "AlMīnā"]),
        ("nbn", ["N.B.N.", "NBN"]),
        ("الانباء", ["الأنباء", "الأَنْباء", "صحيفة الانـباء"]),
        ("مثال.مصر", ["https://مثال.مصر/a", "https://xn--mgbh0fb.xn--wgbh1c/b"]),
    ],
)
def test_the_spellings_of_a_source_are_one(source, spellings):
    assert {source_of(None, named) for named in [*spellings, source]} == {source}


def test_a_name_may_be_a_domains_publisher():
    assert same_publisher("The Salt Wire", PAGE)
    assert not same_publisher("Salt Courier", PAGE)
    assert not same_publisher("salt-wire.test", PAGE)


def test_a_files_name_stays_and_stands_in_for_what_is_no_address():
    for suffix in SUFFIXES:
        assert source_of("row-7", f"Mills.2025{suffix}") == f"Mills.2025{suffix}"


NAMES = st.lists(
    st.sampled_from(["The", "al", "É", "أ", ".", "/", " ", "-", "ab", "@", "https://"])
)


@seed(1)
@given(st.one_of(NAMES.map("".join), st.text(), st.sampled_from(WRAPPED)))
@example("https://medium.com/@ann/a")
@example("https://bit.ly/a")
@example("http://mill-office/a")
@example("http://[::1]/a")
def test_a_stored_source_folds_to_itself(named):
    source = source_of(None, named)
    assert source_of(None, source) == source


@pytest.mark.parametrize(
    ("url", "named", "identity"),
    [
        (PAGE, "", PAGE),
        (None, "The Café Courier", "The Café Courier"),
        (None, "www.salt-wire.example", "salt-wire.example"),
        (None, "Mills.csv", "Mills.csv"),
    ],
)
def test_a_stored_documents_id_stands(url, named, identity):
    document = make_document(Article("The mills shut.", None, None, url), "added", named)
    assert document["document_id"] == content_id(identity, None, None, "The mills shut.")


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("HTTP://WWW.A.example:80/News/?b=2&utm_source=x&a=1+1#top", "a.example/News?a=1+1&b=2"),
        ("https://a.example/%D9%85%D9%84%D8%AD?q=ملح", "a.example/ملح?q=%D9%85%D9%84%D8%AD"),
        ("https://a.example:8443/50%25-off?fbclid=1", "a.example:8443/50%-off"),
        ("https://a.example/show.php?101#!/story/1", "a.example/show.php?101#!/story/1"),
        ("https://www.bbc.com/arabic/1?ocid=socialflow", "bbc.com/arabic/1"),
    ],
)
def test_a_stored_key_stands(url, key):
    assert page_key(url) == key


def test_different_pages_have_different_keys():
    endings = """
        a A a?print= a?id= a?ID= a?print a/b a%2Fb a%252Fb a%3Fb a?b a%3F a?b=1 a?b%3D1 a?b=1&b=2
        a?b=2&b=1 a?1&2 a?2&1 a?1%262 a?ocid=1 a?ocid=2 a?utm_zone=36 a?gclid_page=2 a#!/1 a#!/2
        a%23!/1 a#story/1 a#id=1 %E3%E1%CD %DE%E3%CD a?q=%E3%E1%CD a?q=%DE%E3%CD a//b
    """.split()
    assert len({page_key(f"a.example/{ending}") for ending in endings}) == len(endings)


@seed(1)
@given(st.lists(st.text("%2F/?#&=a\xe3", min_size=1, max_size=4), min_size=2, unique=True))
def test_different_escaped_values_have_different_keys(values):
    escaped = [quote_from_bytes(value.encode("latin-1"), safe="") for value in values]
    urls = [f"https://a.example/{place}{one}" for one in escaped for place in ("", "?", "?q=")]
    assert len(set(map(page_key, urls))) == len(urls)


@pytest.mark.parametrize("heading", ["publish_date", "Publication Date", "pubDate", "وقت النشر"])
def test_a_documents_date_is_found_under_its_usual_headings(tmp_path, heading):
    path = tmp_path / "a.jsonl"
    path.write_text(json.dumps({"text": "Salt.", heading: "2025-02-17"}))
    reading = read_documents(path)
    assert (reading.documents[0]["published"], reading.notes) == (date(2025, 2, 17), [])


def test_a_table_with_no_known_date_column_says_so(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("text,when\nSalt.,2025-02-17\n")
    assert "call it `published`" in read_documents(path).notes[-1]
