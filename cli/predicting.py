"""`predict`."""

from pathlib import Path
from typing import Annotated

import typer

from stancehouse.cli.common import (
    JsonOption,
    ModelOption,
    WorkspaceOption,
    console,
    find_workspace,
    note,
    plain,
    print_json,
)

app = typer.Typer()
_PAIRS_AT_ONCE = 2_000


@app.command()
def predict(
    pairs: Annotated[Path, typer.Argument(help="A table with `claim` and `document` columns.")],
    model: ModelOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give the stance and rationale of each pair in a file. Stores nothing."""
    from stancehouse.cli.verdict_view import quote
    from stancehouse.stance.model import Prediction
    from stancehouse.stance.pair_files import read_pairs
    from stancehouse.warehouse.registry import load_model, outdated_notice

    frame = read_pairs(pairs)
    loaded = load_model(chosen := find_workspace(workspace), model)
    if notice := outdated_notice(chosen, model):
        note(notice)
    for start in range(0, frame.height, _PAIRS_AT_ONCE):
        batch = frame.slice(start, _PAIRS_AT_ONCE)
        for claim, row in zip(batch["claim"], loaded.judge(batch).to_dicts(), strict=True):
            found = Prediction.of(row)
            if as_json:
                print_json([{"claim": claim, **vars(found), "rationale": row["rationale"]}])
                continue
            heading = f"{found.stance} ({found.probabilities[found.stance]:.0%})"
            console.print(plain(heading, "bold") + plain(f"  {claim}"))
            for sentence in found.rationale:
                console.print(plain("  ") + quote(sentence.text))
        if frame.height > _PAIRS_AT_ONCE:
            note(f"{start + batch.height:,} of {frame.height:,} done.")
