"""A document's stance towards a claim, and the sentences that show it."""
