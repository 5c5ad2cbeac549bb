"""The headings under which desks and their tools keep a claim's fields."""

from dataclasses import replace

from stancehouse.files.rows import Columns, Row, heading

_HEADINGS = {
    "claim": "claim|claims|claim text|claimReviewed|claimReview_claimReviewed|statement|الادعاء"
    "|نص الادعاء|الادعاءات|الزعم|text|النص|الخبر|الشائعة|headline|title|العنوان",
    "claim_date": "claim date|date|date claimed|creativeWork_datePublished|published|datePublished"
    "|تاريخ الادعاء|التاريخ|تاريخ النشر|Social Media Posted at|posted at|date posted|post date"
    "|published at|publish date|published date|publication date",
    "claimant": "claimant|speaker|claimed by|author|القائل|المدعي|صاحب الادعاء|الناشر"
    "|creativeWork_author_name",
    "origin_url": "origin url|origin|source url|claim url|url|link|source|الرابط|رابط المصدر"
    "|المصدر",
    "language": "language|lang|language code|اللغة",
    "truth": "truth|known truth|is true|fact|veracity|factuality|الحقيقة|الصحة",
    "rating": "rating|rating_alternateName|textualRating|verdict|label|التقييم|التصنيف|الحكم",
    "review_url": "review url|claimReview_url|fact check url|رابط التحقق",
    "review_title": "review title|extra_title",
    "reviewer": "reviewer|claimReview_author_name|fact checker",
    "review_date": "review date|claimReview_datePublished|تاريخ التحقق",
}
_CHECK = {
    "claim_date": "Social Media Posted at|claim date|date",
    "submitted": "Submitted at",
    "status": "Status",
    "review_url": "Item page URL",
    "review_date": "Report Published at|Published at",
}
_CLAIMSKG = {
    "origin_url": "origin url|origin|claim url",
    "rating": "ratingName",
    "review_url": "link",
    "review_title": "headline",
    "reviewer": "source",
}
# Exports in which common words mean something else, each by a heading that only it has.
_EXPORTS = {"Item page URL": _CHECK, "Social Media Posted at": _CHECK, "ratingName": _CLAIMSKG}
# Meedan Check's statuses for an item that nobody has rated.
_UNRATED = {
    heading(status)
    for status in ("Unstarted", "Undetermined", "In Progress", "لم يبدأ", "قيد التنفيذ")
}


def _names(headings: dict[str, str]) -> dict[str, tuple[str, ...]]:
    return {field: tuple(names.split("|")) for field, names in headings.items()}


def claim_columns(column: str | None) -> Columns:
    """The columns of a table of claims. `column` is the user's own heading for the claim."""
    names = _names(_HEADINGS)
    if column:
        names["claim"] = (column,)
    exports = {mark: _names(headings) for mark, headings in _EXPORTS.items()}
    advice = "Name the claims' column with --column, or for the inbox with `column` under [inbox]."
    return Columns(names, ("claim",), advice, exports)


def with_check_fields(row: Row) -> Row:
    """A row of Meedan Check's, rated by its status. With no post's date, it has the tip's."""
    if "status" not in row.values and "submitted" not in row.values:
        return row
    values = dict(row.values)
    status = values.pop("status", None)
    submitted = values.pop("submitted", None)
    if heading(status) not in _UNRATED:
        values["rating"] = values.get("rating") or status
    # Check writes a dash for no date, and `heading` keeps only letters and digits.
    if not heading(values.get("claim_date") or ""):
        values["claim_date"] = submitted
    return replace(row, values=values)
