"""The four things that Baly et al. show a system in place of a document."""

import numpy as np
import polars as pl

from stancehouse.errors import InputError
from stancehouse.papers.names import INPUTS, uses_gold
from stancehouse.papers.tokens import content_words
from stancehouse.papers.toolkit import Toolkit
from stancehouse.text.distinct import numbered
from stancehouse.text.sentences import split_sentences


def best_sentences(pairs: pl.DataFrame, kit: Toolkit) -> list[str]:
    """Each document's sentence whose mean word vector is nearest to its claim's."""
    (claims, claim_rows), (documents, rows) = numbered(pairs["claim"]), numbered(pairs["document"])
    targets = kit.vectors.means(list(map(content_words, claims)))
    # Looked up together, new words are encoded in full batches.
    kit.vectors.learn({word for document in documents for word in content_words(document)})
    best = [""] * pairs.height
    by_document = pl.DataFrame({"row": rows}).with_row_index().group_by("row").agg("index")
    for row, places in by_document.iter_rows():
        sentences = [one.text for one in split_sentences(documents[row])] or [documents[row]]
        nearness = (
            kit.vectors.means([*map(content_words, sentences)]) @ targets[claim_rows[places]].T
        )
        for at, choice in zip(places, np.argmax(nearness, axis=0), strict=True):
            best[at] = sentences[choice]
    return best


def shown(labels: pl.DataFrame, name: str, kit: Toolkit) -> pl.DataFrame:
    """The labels with one of `INPUTS` as their documents, which their rationales no longer fit."""
    if name == INPUTS[0]:
        return labels
    if uses_gold(name) and not labels["rationale"].list.len().sum():
        raise InputError(f"The input {name} needs gold rationales, and this corpus has none.")
    texts = best_sentences(labels, kit) if "sentence" in name else labels["document"].to_list()
    if uses_gold(name):
        rows = labels.select("document", "rationale", "stance").iter_rows()
        for at, (document, spans, stance) in enumerate(rows):
            if spans and stance in ("agree", "disagree"):
                texts[at] = "\n".join(document[span["start"] : span["end"]] for span in spans)
    return labels.with_columns(
        document=pl.Series(texts), rationale=pl.col("rationale").list.head(0)
    )
