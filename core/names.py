"""The closed sets of names that every layer shares."""

STANCES = ("agree", "disagree", "discuss", "unrelated")
SIDES = ("agree", "disagree")
PROBABILITIES = tuple(f"p_{stance}" for stance in STANCES)
VERDICTS = ("supported", "refuted", "disputed", "unverified")
STATUSES = ("checked", "pending", "needs_editor", "failed")
COVERAGES = ("none", "incomplete", "partial", "complete")
LANGUAGES = ("ar", "en", "other")
SEARCH_OUTCOMES = (
    "results",
    "empty",
    "bad_query",
    "bad_key",
    "forbidden",
    "rate_limited",
    "quota_spent",
    "degraded",
    "failed",
)
