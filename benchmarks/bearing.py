"""How well new documents are brought to the claims that they bear on, on two labelled corpora."""

import polars as pl
from data import data_folder

from stancehouse.claims.bearing import Bearing
from stancehouse.claims.described import Described
from stancehouse.claims.matching import ClaimIndex
from stancehouse.corpora.formats import read_corpus
from stancehouse.names import SIDES


def measure(name: str, corpus: pl.DataFrame) -> None:
    claims, documents = (corpus[one].unique().sort().to_list() for one in ("claim", "document"))
    bearing = Bearing(claims, ClaimIndex([Described.of(claims)]), range(len(claims)))
    found = {(claims[claim], documents[text]) for claim, text, _ in bearing.matches(documents)}
    sided = set(corpus.filter(pl.col("stance").is_in(SIDES)).select("claim", "document").rows())
    print(
        f"{name}: {len(found & sided) / len(sided):.1%} of {len(sided):,} agreeing and disagreeing"
        f" pairs are found, and {len(found) / len(claims) / len(documents):.1%} of all pairs"
    )


if __name__ == "__main__":
    measure("Baly", read_corpus(data_folder("baly"), "baly"))
    measure("FNC-1, test", read_corpus(data_folder("fnc1"), "fnc1").filter(split="test"))
