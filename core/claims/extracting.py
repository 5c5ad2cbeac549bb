"""Takes the checkable sentences of a file's documents in as claims."""

from pathlib import Path

from stancehouse.claims.checkable import checkable_sentences
from stancehouse.claims.intake import Intake, IntakeOptions, take_in
from stancehouse.errors import InputError
from stancehouse.files.rows import Rejection, Row, counted
from stancehouse.search.documents import read_documents

_OPENING_CHARACTERS = 40


def extract_claims(path: Path, date_order: str | None = None) -> Intake:
    """A claim for each checkable sentence of a file, with its document's address and date."""
    contents = read_documents(path, date_order)
    rows = []
    rejections = list(contents.rejections)
    sentence_count = 0
    for document in contents.documents:
        try:
            sentences = checkable_sentences(document["text"])
        except InputError as error:
            opening = document["text"][:_OPENING_CHARACTERS]
            reason = f"{path.name}, the document that begins {opening!r}: {error}"
            rejections.append(Rejection(path.name, None, opening, reason))
            continue
        sentence_count += len(sentences)
        provenance = {"origin_url": document["url"], "claim_date": document["published"]}
        rows += [Row(0, {"claim": one.text, **provenance}) for one in sentences if one.checkable]
    intake = take_in(rows, path.name, IntakeOptions())
    taken = f"took {len(intake.sightings):,} of {counted(sentence_count, 'sentence')}"
    return Intake(
        intake.sightings,
        [*rejections, *intake.rejections],
        [f"{path.name}: {taken}.", *contents.notes, *intake.notes],
    )
