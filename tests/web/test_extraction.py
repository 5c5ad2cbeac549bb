import json
import time
from datetime import date

import pytest

from stancehouse.errors import InputError
from stancehouse.settings import FetchSettings, Settings
from stancehouse.state import State
from stancehouse.web.extraction import Article, extract, own_text
from stancehouse.web.fetcher import Fetcher

ENGLISH = [
    "Nouran’s new library opened on Sunday, and the mayor called it “a second home” for pupils.",
    "It holds ninety thousand books, a third of them given by families in the old quarter.",
    "A reading room for children will follow next spring, once the roof has been repaired.",
]
ARABIC = [
    "افتتحت بلدية نوران يوم الأحد مكتبتها الجديدة، وقال رئيسها إنها بيت ثان للتلاميذ.",
    "وتضم المكتبة تسعين ألف كتاب، تبرعت بثلثها عائلات من الحي القديم في المدينة.",
    "ومن المقرر أن تفتح قاعة للأطفال في الربيع المقبل بعد الانتهاء من ترميم السقف.",
]


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def page(body, head="", title="News"):
    return f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def story(lines, before="", after="", head=""):
    return page(f"<article><h1>News</h1>{before}{paragraphs(lines)}{after}</article>", head)


def read(markup):
    return extract(markup.encode(), "text/html")


def text_of(article):
    return [line for line in article.text.split("\n") if line != "News"]


@pytest.mark.parametrize(
    ("lines", "encoding", "header", "meta"),
    [
        (ARABIC, "iso8859-6", "iso-8859-6", None),
        (ARABIC, "iso8859-6", None, "iso-8859-6"),
        (ARABIC, "cp1256", "windows-1256", "utf-8"),
        (ARABIC, "cp1256", None, None),
        (ARABIC, "utf-16", "windows-1256", "utf-8"),
        (ARABIC, "utf-8", None, "windows-1256"),
        (ENGLISH, "utf-8", "iso-8859-1", "utf-8"),
        (ENGLISH, "cp1252", "iso-8859-1", None),
    ],
)
def test_a_fetched_page_is_read_in_its_charset(site, tmp_path, lines, encoding, header, meta):
    markup = story(lines, head=f'<meta charset="{meta}">' if meta else "")
    content_type = f"text/html; charset={header}" if header else "text/html"
    server = site()
    server.routes["/a"] = (200, markup.encode(encoding), {"Content-Type": content_type})
    limits = FetchSettings(allowed_networks=["127.0.0.0/8"], host_delay_seconds=0)
    fetched = Fetcher(Settings(fetch=limits), State(tmp_path / "state")).fetch(f"{server.url}/a")
    assert text_of(fetched.article) == lines


@pytest.mark.parametrize("head", ["", '<meta charset="utf-8">'])
@pytest.mark.parametrize("lines", [ARABIC, ENGLISH])
def test_a_stray_byte_costs_a_utf8_page_nothing(lines, head):
    script = f"<script>{'var a = 1;' * 9_000}</script>"
    content = story(lines, head=head + script).encode().replace(b"<body>", b"<body><!-- \xa9 -->")
    assert text_of(extract(content, "text/html")) == lines


def test_plain_text_is_read_in_its_charset():
    content = ARABIC[0].encode("iso8859-6")
    assert extract(content, "text/plain; charset=ISO-8859-6").text == ARABIC[0]


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_a_page_that_its_declared_charset_garbles_is_refused(charset):
    with pytest.raises(InputError, match="garbled"):
        extract(story(ARABIC).encode("cp1256"), f"text/html; charset={charset}")


@pytest.mark.parametrize(
    ("title", "lines"),
    [
        ("Just a moment...", ["news.example", "This may take a few seconds to finish."]),
        ("403 Forbidden", ["The server turned this request down."]),
        ("News", ["Access Denied", "You don't have permission to access this server."]),
        ("News", ["Sorry, you have been blocked", "A security service guards this address."]),
        ("News", ["Please enable JS and disable any ad blocker"]),
        ("News", ["We and our 41 partners use cookies.", "You can change your mind at any time."]),
        ("Library opens", [ENGLISH[0], "Subscribe to continue reading."]),
        ("News", ["Our systems have detected unusual traffic from your network."]),
        ("أخبار", ["يستخدم هذا الموقع ملفات تعريف الارتباط لتحسين تجربتك.", "موافق"]),
        ("أخبار", ["جارٍ التحقق من أنك إنسان. قد يستغرق ذلك بضع ثوان."]),
        ("أخبار", ["يُرجى تفعيل جافا سكريبت للمتابعة."]),
        ("الصفحة غير موجودة | أخبار نوران", ["ربما نقلت إلى عنوان آخر أو حذفت."]),
        ("مكتبة نوران", [ARABIC[0], "اشترك الآن لمتابعة القراءة"]),
    ],
)
def test_walls_are_refused(title, lines):
    with pytest.raises(InputError, match="wall"):
        read(page(f"<div>{paragraphs(lines)}</div>", title=title))
    with pytest.raises(InputError, match="wall"):
        extract("\n".join([title, *lines]).encode(), "text/plain")
    with pytest.raises(InputError, match="wall"):
        own_text(Article("\n".join(lines), title))


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Access denied to aid convoy", "Access denied to the camp left forty lorries waiting."),
        ("Shop fined", "The shop's website uses cookies without consent, a court has ruled."),
        ("Shop fined", 'Its banner read "We use cookies. Accept all cookies" and had no way out.'),
        ("Baker wins", "We use cookies from one bakery only, the hotel's chef said."),
        ("Unusual traffic in Nouran", "Unusual traffic closed the coast road for two hours."),
        ("Paper to charge", "Readers must subscribe to read the Nouran Herald from May."),
        ("Site down", "The tax portal showed page not found errors for most of Monday."),
        ("غرامة", "غرمت الهيئة متجرا بسبب استخدام ملفات تعريف الارتباط دون موافقة."),
        ("تم رفض الوصول إلى المخيم", "تم رفض الوصول إلى المخيم لليوم الثالث على التوالي."),
        ("حجب", "ما زال الموقع محجوبا في نوران منذ الشهر الماضي بقرار من المحكمة."),
    ],
)
@pytest.mark.parametrize("banner", ["", '<div id="cookie-bar">We use cookies. OK?</div>'])
def test_a_short_article_on_cookies_or_access_is_an_article(title, text, banner):
    article = read(page(f"{banner}<article><p>{text}</p></article>", title=title))
    assert article.text == text
    assert own_text(article) == article


@pytest.mark.parametrize(
    ("lines", "notice"),
    [
        (ENGLISH, "This site uses cookies to count visits. " + "You may refuse each of them. " * 9),
        (ARABIC, "نستخدم ملفات تعريف الارتباط لقياس الزيارات. " + "يمكنك رفضها متى شئت. " * 12),
    ],
)
def test_a_banner_is_not_the_text(lines, notice):
    banner = f'<div class="gdpr-box"><p>{notice}</p></div>'
    assert text_of(read(page(f"{banner}<aside>{paragraphs(lines)}</aside>"))) == lines
    assert text_of(read(story([notice, *lines]))) == lines
    with pytest.raises(InputError, match="wall"):
        read(page(banner))


@pytest.mark.parametrize(
    "pointer",
    [
        '<p><b>{label}:</b> <a href="/b">{headline}</a></p>',
        '<p>{label} <a href="/b">{headline}</a></p>',
        '<p><a href="/b">{label}: {headline}</a></p>',
        "<p>[{label}: {headline}]</p>",
        '<h3>{label}</h3><p><a href="/b">{headline}</a></p><p><a href="/c">{headline}</a></p>',
        '<p>{label}:</p><ul><li><a href="/b">{headline}</a> 9:30</li></ul>',
    ],
)
@pytest.mark.parametrize(
    ("lines", "label", "headline"),
    [
        (ENGLISH, "READ ALSO", "Nouran's museum burns down"),
        (ENGLISH, "Related", "Nouran's museum burns down"),
        (ARABIC, "إقرأ أيضاً", "حريق يلتهم متحف نوران"),
        (ARABIC, "أخبار ذات صلة", "حريق يلتهم متحف نوران"),
    ],
)
def test_a_link_to_another_story_is_not_the_text(pointer, lines, label, headline):
    before = paragraphs(lines[:2]) + pointer.format(label=label, headline=headline)
    assert text_of(read(story(lines[2:], before))) == lines


def test_a_pointer_at_a_paragraphs_end_goes_and_other_links_stay():
    first = f'{ENGLISH[0]} Read more: <a href="/b">Museum burns down</a>'
    linked = '<a href="/c">The council</a> paid for the shelves, and the state for the roof.'
    related = 'Related costs are set out in <a href="/d">the budget</a> for next year.'
    assert text_of(read(story([first, linked, related, ENGLISH[1]]))) == [
        ENGLISH[0],
        "The council paid for the shelves, and the state for the roof.",
        "Related costs are set out in the budget for next year.",
        ENGLISH[1],
    ]


def linked_data(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


EDITED = '<meta property="article:modified_time" content="2023-09-30T08:00:00Z">'
REVIEW = {"itemReviewed": {"datePublished": "2022-01-20"}, "datePublished": "2022-06-05"}


@pytest.mark.parametrize(
    "markup",
    [
        story(ARABIC, '<span class="post-date">5 حزيران 2022</span>'),
        story(ARABIC, "<time>الأحد، ٥ يونيو ٢٠٢٢ - ١٠:٣٠ ص</time>"),
        story(ARABIC, "<p>نشر في: 5 يونيو/حزيران 2022 | آخر تحديث: 30 سبتمبر 2023</p>"),
        story(ARABIC, '<div class="date">آخر تحديث: 2023-09-30</div><time>5 جوان 2022</time>'),
        story(ARABIC, head='<meta property="article:published_time" content="5 حزيران 2022">'),
        story(ARABIC, "<time>5 يونيو 2022</time>").replace(
            "<body>", '<body><header><span class="date">9 مايو 2024</span></header>'
        ),
        story(ENGLISH, head=EDITED + linked_data({"datePublished": "2022-06-05T23:30:00-05:00"})),
        story(ENGLISH, '<time datetime="2022-06-05">Sunday</time>', head=EDITED),
        story(ENGLISH, '<p class="date">Updated 30 September 2023</p><time>5 June 2022</time>'),
        story(ENGLISH, head=linked_data({"@graph": [REVIEW]})),
    ],
    ids=range(10),
)
def test_a_page_is_dated_by_its_first_publication(markup):
    assert read(markup).published == date(2022, 6, 5)


@pytest.mark.parametrize(
    "markup",
    [
        story(ENGLISH, head=EDITED + linked_data({"dateModified": "2023-09-30T08:00:00Z"})),
        story(ARABIC, after='<aside><span class="date">9 مايو 2024</span></aside>'),
        story([*ARABIC, "وكانت المكتبة القديمة قد أغلقت في 9 مايو 2014 بسبب السيول."]),
    ],
    ids=["an edit", "another story", "an event"],
)
def test_other_dates_are_not_the_pages(markup):
    assert read(markup).published is None


@pytest.mark.parametrize(
    ("note", "url"),
    [
        ("<!-- saved from url=(0025)https://news.example/a-b -->", "https://news.example/a-b"),
        ("<!-- saved from url=(0022)https://news.example/a-->", "https://news.example/a"),
        (
            "<!--\n Page saved with SingleFile \n url: https://news.example/a?p=1 \n saved: x\n-->",
            "https://news.example/a?p=1",
        ),
        ("<!-- saved from url=(0014)about:internet -->", None),
    ],
)
def test_a_saved_page_has_the_address_that_the_browser_noted(note, url):
    assert read(f"<!DOCTYPE html>\n{note}\n{story(ENGLISH)}").url == url


def test_a_page_full_of_pointers_and_dates_is_read_quickly():
    clutter = '<b>Related:</b> <a href="/b">x</a><span class="date">Updated</span>' * 3_000
    start = time.process_time()
    assert ENGLISH[0] in read(story(ENGLISH, after=f"<div>{clutter}</div>")).text
    assert time.process_time() - start < 5
