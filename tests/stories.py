"""Invented claims and articles that several tests share."""

import random

CLAIM = "The Marwan Bridge reopened to traffic"
AGREES = (
    "The Marwan Bridge reopened to traffic on Monday after eight months of repairs. Engineers"
    " replaced its cables and resurfaced all four lanes."
)
ALSO_AGREES = (
    "Buses are crossing the river again, now that the Marwan Bridge has reopened to traffic."
)
DISAGREES = "The Marwan Bridge has not reopened to traffic. It stays closed until the autumn."
ALSO_DISAGREES = "Drivers face a long detour, because the Marwan Bridge did not reopen to traffic."
UNRELATED = "Forty apricot growers in the northern hills have formed a cooperative."
DEBUNK = f"The city denied that {CLAIM}. The reports are false, and the bridge is still shut."
TWO_SOURCES = (
    ("https://one.example/a", AGREES, "2025-03-10"),
    ("https://two.example/a", ALSO_AGREES, "2025-03-11"),
)


def labelled_pairs(claims, seed=0):
    """Four rows per claim, one of each stance, about places with made-up names."""
    rng = random.Random(seed)

    def name():
        return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4)).title()

    rows = []
    for _ in range(claims):
        claim = f"{name()} {rng.choice(['bought', 'built', 'painted'])} {name()} in {name()}"
        documents = {
            "agree": f"The weather was mild. {claim} last spring.",
            "disagree": f"It is not the case that {claim}. That never took place.",
            "discuss": f"{claim}, allegedly, though it may be too early to tell.",
            "unrelated": f"{name()} sells apricots near {name()}.",
        }
        rows += [{"claim": claim, "document": d, "stance": s} for s, d in documents.items()]
    return rows
