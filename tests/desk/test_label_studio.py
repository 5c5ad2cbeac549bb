import json

import pytest

from stancehouse.annotation.label_studio import annotation_rows, vote
from stancehouse.annotation.votes import Vote
from stancehouse.errors import InputError
from stancehouse.files.rows import Row

DOCUMENT = "The ferry sailed. Nobody was hurt."
AGREE = {"type": "choices", "value": {"choices": ["agree"]}}
SPAN = {"type": "labels", "value": {"start": 0, "end": 17, "text": "The ferry sailed."}}
PERSON = {"id": 4, "email": "night@desk.example"}


def annotation(*result, by=4):
    return Row(1, {"completed_by": by, "result": list(result)})


def test_a_relation_between_spans_is_ignored():
    relation = {"type": "relation", "from_id": "a", "to_id": "b", "direction": "right"}
    found = vote(annotation(AGREE, SPAN, relation), DOCUMENT)
    assert found == Vote("label-studio:4", "agree", ((0, 17),))


def test_a_stance_with_no_span_is_still_a_vote():
    assert vote(annotation(AGREE), DOCUMENT) == Vote("label-studio:4", "agree", ())


def test_one_person_is_one_voter_and_two_instances_have_their_own():
    def name(by, **more):
        return vote(annotation(AGREE, by=by), DOCUMENT, **more).annotator

    assert name(4) == name(4.0) == name(PERSON) == "label-studio:4"
    assert len({name(4), name(4, instance="amman"), name(4, instance="tunis")}) == 3
    stored = "label-studio:night@desk.example"
    assert name(PERSON, known={stored}) == stored


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (annotation(AGREE, {"value": {"start": "/p[2]/text()[1]", "end": "/p[2]"}}), "HyperText"),
        (annotation(AGREE, {"value": {"start": "", "end": "", "startOffset": 2}}), "HyperText"),
        (annotation(AGREE, {"value": {"start": "two", "end": 5}}), "format"),
        (annotation(AGREE, {"value": {"start": 0, "end": float("inf")}}), "format"),
        (annotation(AGREE, {"value": {"start": 0, "end": 99}}), "outside"),
        (annotation(AGREE, "text"), "format"),
        (annotation(AGREE, by=None), "who made it"),
    ],
)
def test_a_bad_annotation_is_left_out_with_its_cause(row, cause):
    with pytest.raises(InputError, match=cause):
        vote(row, DOCUMENT)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([{"data": {"pair_id": "7"}}], "no finished annotation"),
        ({"tasks": 3}, "not Label Studio's"),
    ],
)
def test_a_file_with_no_votes_says_why(tmp_path, content, cause):
    (tmp_path / "export.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        annotation_rows(tmp_path / "export.json")


def test_a_quote_with_decomposed_letters_is_the_same_text():
    span = {"value": {"start": 0, "end": 5, "text": "\u0627\u0654بحرت"}}
    assert vote(annotation(AGREE, span), "أبحرت العبارة.").spans == ((0, 5),)
