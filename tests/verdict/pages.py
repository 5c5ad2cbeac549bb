"""Invented pages for the tests of weighing."""

from dataclasses import replace

from stancehouse.verdict.evidence import Claim, Evidence
from stancehouse.verdict.rule import HIGH_RATING, VerdictRule
from stancehouse.verdict.weighing import weigh

CLAIM = Claim("The port has closed")
HIGH = {"weight": HIGH_RATING, "rated_high": True}


def page(number, stance, probability=0.9, says="It is so.", **changes):
    """A page that quotes `says`, from a publisher of its own and a copy of no other."""
    filler = " ".join(f"w{number}x{at}" for at in range(60))
    text = f"{says}\n{filler}."
    return replace(
        Evidence(f"d{number}", f"s{number}.example", stance, probability, text, [says]), **changes
    )


def agreeing(count, probability=0.9, **changes):
    return [page(at, "agree", probability, **changes) for at in range(count)]


def conflicting(count, probability=0.9, **changes):
    changes = {"says": "The port is open."} | changes
    return [page(100 + at, "disagree", probability, **changes) for at in range(count)]


def debunking(count, probability=0.9, **changes):
    changes = {"says": "The claim is false."} | changes
    return [page(200 + at, "disagree", probability, **changes) for at in range(count)]


def weighed(evidence, claim=CLAIM):
    return weigh(claim, evidence, VerdictRule())
