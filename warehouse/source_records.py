"""Reads what a source's weight rests on: the user's ratings, and its record on confirmed claims."""

import polars as pl

from stancehouse.verdict.record import SourceRecord, settle_record
from stancehouse.verdict.reliability import Reliability, is_satire_rating
from stancehouse.verdict.rule import RECORD_PROBABILITY
from stancehouse.warehouse.store import Warehouse

# A record comes from what a source said, not from verdicts, which its weight helped to make.
_STATEMENTS = """
    WITH judged AS (
        SELECT pair_id, claim_id, document_id, stance,
               CASE stance WHEN 'agree' THEN p_agree ELSE p_disagree END AS probability
        FROM stances WHERE model_version = $1
    ), said AS (
        SELECT claim_id, document_id, stance, 1.0::DOUBLE AS probability, true AS labelled
        FROM desk_labels WHERE stance IS NOT NULL
        UNION ALL
        SELECT claim_id, document_id, stance, probability, false
        FROM judged ANTI JOIN (FROM desk_labels WHERE stance IS NOT NULL) USING (pair_id)
    )
    SELECT d.source, claim_id AS claim, t.truth, s.stance, s.probability, s.labelled,
           CASE WHEN s.stance = 'agree' AND NOT s.labelled AND s.probability >= $2
                THEN concat_ws(' ', d.title, d.text) ELSE '' END AS text
    FROM said s JOIN truths t USING (claim_id) JOIN documents d USING (document_id)
    WHERE s.stance IN ('agree', 'disagree')
"""


def source_ratings(warehouse: Warehouse) -> pl.DataFrame:
    """The `source`, `rating` and `weight` of each rated source, in the order of their names."""
    return warehouse.query("SELECT source, rating, weight FROM source_ratings ORDER BY source")


def source_records(warehouse: Warehouse, model_version: str) -> list[SourceRecord]:
    """Whether each source was right on each confirmed claim, by desk labels and this model."""
    confirmed = warehouse.query("SELECT claim_id FROM truths")["claim_id"]
    if confirmed.is_empty():
        return []
    parameters = [model_version, RECORD_PROBABILITY]
    return settle_record(warehouse.query(_STATEMENTS, parameters, claim_id=confirmed))


def read_reliability(warehouse: Warehouse, model_version: str) -> Reliability:
    """The weights of all sources, as the warehouse stands now."""
    ratings = source_ratings(warehouse).rows()
    return Reliability(
        ratings={source: weight for source, _, weight in ratings},
        record=source_records(warehouse, model_version),
        satirical={source for source, rating, _ in ratings if is_satire_rating(rating)},
    )
