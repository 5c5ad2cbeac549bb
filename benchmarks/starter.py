"""Rebuilds the starter weights in core/stance/. docs/model-card.md describes the mix."""

import random
import sys

import polars as pl
from data import data_folder, matching_table
from edits import edited

from stancehouse.claims.matching import ClaimIndex
from stancehouse.corpora.corpus import make_corpus
from stancehouse.corpora.formats import read_corpus
from stancehouse.encoders import shared
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.reading import read
from stancehouse.stance.fitting import RELATED, fit
from stancehouse.stance.trained import TRAINED, starter_path
from stancehouse.text.stems import stems

ENCODERS = EncoderSettings()
# Above this, a neighbour may really be on the same matter, and is no safe negative.
TOO_CLOSE = 0.55


def near_misses(corpus: pl.DataFrame, count: int) -> pl.DataFrame:
    """Each claim with the closest document that is not its own, as `unrelated`."""
    documents = corpus["document"].unique(maintain_order=True).to_list()
    own = set(corpus.select("claim", "document").rows())
    claims = corpus["claim"].unique(maintain_order=True).sample(count, seed=0).to_list()
    nearest = ClaimIndex(documents, shared.embedder(ENCODERS)).nearest(claims, 10)
    rows = []
    for claim, found in zip(claims, nearest, strict=True):
        safe = [documents[at] for at, score in found if score < TOO_CLOSE]
        others = [document for document in safe if (claim, document) not in own]
        rows += [{"claim": claim, "document": text, "stance": "unrelated"} for text in others[:1]]
    return make_corpus(rows)


def strangers(corpus: pl.DataFrame, count: int) -> pl.DataFrame:
    """Claims with short documents drawn at random. Those that share two stems are left out."""
    drawn = corpus.select("claim", pl.col("document").shuffle(seed=0)).sample(count, seed=0)
    apart = [
        row
        for row in drawn.to_dicts()
        if len(set(stems(row["claim"])) & set(stems(row["document"]))) < 2
    ]
    return make_corpus([row | {"stance": "unrelated"} for row in apart])


def tweets() -> pl.DataFrame:
    """Fact-checked claims with the tweets that they match, from the training split."""
    claims = {row[0]: row[1] for row in matching_table("verified_claims.docs.tsv")}
    posts = dict(matching_table("train/tweets.queries.tsv"))
    matched = matching_table("train/tweet-vclaim-pairs.qrels")
    return make_corpus(
        [{"claim": claims[c], "document": posts[t], "stance": RELATED} for t, _, c, _ in matched]
    )


def minimal_edits(corpus: pl.DataFrame, count: int) -> pl.DataFrame:
    agreeing = corpus.filter(stance="agree").sample(fraction=1, shuffle=True, seed=0)
    agreeing = agreeing.group_by("claim", maintain_order=True).head(2)
    best = read(agreeing, None).sentences.filter(pl.col("rank") == 0, pl.col("relevance") > 0.4)
    rng = random.Random(0)
    rows = [
        {"claim": claim, "document": agreeing["document"][pair], "stance": "disagree"}
        for pair, sentence in best.select("pair", "text").rows()
        for claim in edited(agreeing["claim"][pair], sentence, rng)
    ]
    return make_corpus(rows[:count])


def splices(corpus: pl.DataFrame, count: int) -> pl.DataFrame:
    """An agreeing claim's opening with another claim's ending, as `discuss`.

    The document is then on the claim's subject and silent on what it asserts. The NLI model tends
    to call that a contradiction, and a lexical model an agreement.
    """
    agreeing = corpus.filter(stance="agree").unique("claim", keep="first", maintain_order=True)
    agreeing = agreeing.sample(fraction=1, shuffle=True, seed=1).head(2 * count)
    leading = read(agreeing, None).sentences.filter(pl.col("rank") < 3).sort("pair", "position")
    rng, claims, rows = random.Random(0), agreeing["claim"].to_list(), []
    for pair, sentences in leading.group_by("pair", maintain_order=True).agg("text").rows():
        own, other, document = claims[pair].split(), rng.choice(claims).split(), " ".join(sentences)
        ending = " ".join(other[-rng.randint(3, 5) :])
        if len(set(stems(ending)) - set(stems(document))) >= 3:
            opening = " ".join(own[: rng.randint(3, 6)])
            rows.append({"claim": f"{opening} {ending}", "document": document, "stance": "discuss"})
    return make_corpus(rows[:count])


def mix(name: str) -> pl.DataFrame:
    baly = read_corpus(data_folder("baly"), "baly")
    fnc = read_corpus(data_folder("fnc1"), "fnc1").filter(split="train")
    ans = read_corpus(data_folder("ans") / "train.csv", "ans")
    covid, posts = read_corpus(data_folder("check-covid"), "check-covid"), tweets()
    spliced = splices(fnc, 300)
    parts = {
        "Baly": (baly, 1.0),
        "FNC-1 agree and disagree": (
            fnc.filter(pl.col("stance").is_in(["agree", "disagree"])),
            0.3,
        ),
        "FNC-1 discuss": (fnc.filter(stance="discuss"), 0.15),
        "FNC-1 unrelated": (fnc.filter(stance="unrelated").sample(6_000, seed=0), 0.3),
        "ANS": (ans, 0.7),
        "Check-COVID agree and disagree": (covid.filter(pl.col("stance") != "discuss"), 1.0),
        "Check-COVID discuss": (covid.filter(stance="discuss"), 0.4),
        "tweets": (posts, 0.5),
        "ANS near misses": (near_misses(ans, 800), 1.0),
        "Check-COVID near misses": (near_misses(covid, 500), 1.5),
        "tweet near misses": (near_misses(posts, 500), 1.5),
        "FNC-1 splices": (spliced, 1.5),
        "FNC-1 strangers": (strangers(spliced, 300), 1.5),
        "FNC-1 headline strangers": (strangers(fnc.with_columns(document="claim"), 400), 1.0),
        "ANS strangers": (strangers(ans, 400), 1.0),
        "Check-COVID strangers": (strangers(covid, 400), 1.0),
        "tweet strangers": (strangers(posts, 400), 1.0),
        "ANS splices": (splices(ans, 350), 1.0),
        "Check-COVID splices": (splices(covid, 150), 1.0),
    }
    if name == "accurate":
        # `fast` can't see such a change, so to it these would be noise.
        parts["FNC-1 edits"] = (minimal_edits(fnc, 600), 1.5)
        parts["Baly edits"] = (minimal_edits(baly, 350), 1.0)
    for part, (rows, weight) in parts.items():
        print(f"{name}: {part}, {rows.height:,} pairs at weight {weight}", flush=True)
    return pl.concat(rows.with_columns(weight=pl.lit(weight)) for rows, weight in parts.values())


if __name__ == "__main__":
    for name in sys.argv[1:] or TRAINED:
        # A new user's sources have no record, so the verdict rule is fitted without one.
        model = fit(name, mix(name), ENCODERS, with_records=False)
        starter_path(name).write_bytes(model.content)
        print(f"{model.weights_version}: {len(model.content) / 2**20:.1f} MB, {model.verdict_rule}")
