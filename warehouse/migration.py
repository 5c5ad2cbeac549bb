"""Brings a warehouse of format 1 to format 2.

No stored file is changed. Manifests and new commits are added, which format 1 ignores, and the last
step replaces `format.json`. So after a kill the warehouse is still of format 1, and whole.
"""

from collections import defaultdict
from typing import TYPE_CHECKING

import polars as pl
from filelock import FileLock

from stancehouse.addresses import host
from stancehouse.errors import WarehouseError
from stancehouse.locks import is_held
from stancehouse.page_keys import page_key
from stancehouse.warehouse.commits import write_atomically
from stancehouse.warehouse.earlier_edits import tie_earlier_edits
from stancehouse.warehouse.formats import FORMAT, read_marker, write_marker
from stancehouse.warehouse.manifests import MANIFEST, Manifest
from stancehouse.warehouse.tables import TABLES
from stancehouse.warehouse.views import commit_of
from stancehouse.wrappers import original

if TYPE_CHECKING:
    from stancehouse.warehouse.store import Warehouse

_RESULTS = """
    SELECT claim_id, document_id, 'result' AS role, arg_min(rank, row_id) AS rank
    FROM pair_history WHERE rank > 0 GROUP BY ALL ORDER BY ALL
"""
_ORIGINS = "SELECT DISTINCT claim_id, origin_url FROM sightings WHERE origin_url IS NOT NULL"
_GATHERINGS = f"""
    SELECT claim_id,
           CASE WHEN k.status NOT IN ('checked', 'needs_editor') THEN 'incomplete'
                WHEN v.partial THEN 'partial' ELSE 'complete' END AS coverage,
           [{{code: 'stated', arguments: [p]}} FOR p IN [k.problem] IF p IS NOT NULL] AS problems,
           k.retry, k.attempts, 0 AS page_attempts, k.as_of, k.recorded_at AS searched_at,
           {commit_of("k.row_id")} AS through, k.basis
    FROM checks k LEFT JOIN verdicts v USING (claim_id) ORDER BY claim_id
"""
_READINGS = """
    SELECT claim_id, model_version, '{}' AS verdict_rule FROM verdicts
    WHERE model_version != 'purge' ORDER BY claim_id
"""
# A claim gets no row, and so is weighed by the next run, if something came after its last check,
# or if its truth is confirmed: the sources' records are kept in such claims' rows.
_UNCHANGED = """
    SELECT claim_id, coalesce(v.evidence, []) AS evidence
    FROM checks k LEFT JOIN verdicts v USING (claim_id) ANTI JOIN truths USING (claim_id)
    JOIN (
        SELECT claim_id, max(row_id) AS changed FROM (
            SELECT claim_id, row_id FROM sightings
            UNION ALL SELECT claim_id, row_id FROM attachments
            UNION ALL SELECT claim_id, row_id FROM desk_labels
        ) GROUP BY 1
    ) USING (claim_id)
    WHERE changed < k.row_id ORDER BY claim_id
"""
_ADDRESSED = """
    SELECT url, document_id, acquired FROM documents WHERE url IS NOT NULL ORDER BY row_id
"""


def _write_manifests(warehouse: "Warehouse") -> None:
    """Format 1 may have merged commits since an attempt that was killed, so none is believed."""
    ledger = warehouse.ledger
    names = ledger.present()
    for at, name in enumerate(names):
        manifest = Manifest.of(ledger.folder / name, follows=names[max(at - 1, 0) : at])
        write_atomically(ledger.folder / name / MANIFEST, manifest.to_bytes())
    ledger.write(names)


def _page_rows(warehouse: "Warehouse") -> dict[str, pl.DataFrame]:
    """Each claim's origin pages, and the earlier versions of pages that engines supplied."""
    stored, fetched = defaultdict(list), defaultdict(list)
    for url, document_id, acquired in warehouse.query(_ADDRESSED).rows():
        stored[page_key(url)].append(document_id)
        if acquired == "fetched":
            fetched[page_key(url)].append(document_id)
    origins = [
        {"claim_id": claim_id, "document_id": document_id, "role": "origin"}
        for claim_id, url in warehouse.query(_ORIGINS).rows()
        for document_id in stored.get(page_key(url), ())
    ]
    replacements = [
        {"document_id": earlier, "replaced_by": versions[-1]}
        for versions in fetched.values()
        for earlier in versions[:-1]
    ]
    candidates = pl.concat([warehouse.query(_RESULTS), pl.DataFrame(origins)], how="diagonal")
    return {"candidates": candidates, "replacements": pl.DataFrame(replacements)}


def _weighings(warehouse: "Warehouse") -> pl.DataFrame:
    item = pl.element().struct
    page = pl.struct(
        document_id=item["document_id"],
        source=item["source"],
        host=item["url"].fill_null("").map_elements(lambda url: host(original(url)), pl.String),
        weight=item["weight"],
        rated=pl.lit(None, pl.String),
        was_right=pl.lit(None, pl.Boolean),
    )
    return warehouse.query(_UNCHANGED).select(
        "claim_id",
        through=pl.lit(warehouse.ledger.latest()),
        basis=pl.lit("format 1"),
        unread=False,
        on_record=False,
        pages=pl.col("evidence").list.eval(page),
    )


def _unstored(warehouse: "Warehouse", name: str, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows that no attempt which was killed has committed."""
    if rows.is_empty():
        return rows
    wanted, stored = (TABLES[name].frame(some) for some in (rows, warehouse.query(f"FROM {name}")))
    return wanted.join(stored, wanted.columns, "anti", nulls_equal=True, maintain_order="left")


def _migrate(warehouse: "Warehouse") -> None:
    warehouse.seed()
    with warehouse.ledger.locked():
        _write_manifests(warehouse)
    derived = {"gatherings": warehouse.query(_GATHERINGS), "readings": warehouse.query(_READINGS)}
    derived |= _page_rows(warehouse)
    warehouse.commit({name: _unstored(warehouse, name, rows) for name, rows in derived.items()})
    warehouse.commit({"weighings": _weighings(warehouse)})
    tie_earlier_edits(warehouse)
    warehouse.drop_other_seeds()
    write_marker(warehouse.root)


def migrate(warehouse: "Warehouse") -> None:
    workspace = warehouse.workspace
    try:
        with FileLock(warehouse.root / "format.lock"):
            if read_marker(warehouse.root).format == FORMAT:
                return
            if is_held(workspace.lock("serve")):
                raise WarehouseError(
                    f"An earlier release is serving {workspace.root}. Stop it, and run this again."
                )
            # The earlier release takes these two, so its runs and compactions wait.
            with FileLock(warehouse.root / "compaction.lock"), FileLock(workspace.lock("check")):
                _migrate(warehouse)
    except OSError as error:
        raise WarehouseError(
            f"{workspace.root} has format 1, and can't be brought to format {FORMAT}:"
            f" {error.strerror}. Nothing stored was harmed. Open it, or a copy of it, once where it"
            " can be written to."
        ) from None
