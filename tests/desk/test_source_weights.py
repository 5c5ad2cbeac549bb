from stancehouse.dashboards.source_weights import SourceWeights

SOURCE = "one.example"


def weighing(claim_id, was_right):
    page = {"document_id": "d", "source": SOURCE, "weight": 1.0, "was_right": was_right}
    row = {"claim_id": claim_id, "through": "", "basis": "", "unread": False}
    return row | {"on_record": was_right is not None, "pages": [page]}


def test_kept_weights_follow_each_change_of_a_rating_or_a_record(warehouse):
    weights = SourceWeights()

    def weight_after(**tables):
        warehouse.append(**tables)
        return weights.current(warehouse).weight(SOURCE, None, None)

    assert weight_after() == 1
    assert weight_after(weighings=[weighing("rated", False)]) < 1
    kept = weights.current(warehouse)
    weight_after(weighings=[weighing("unrated", None)])
    assert weights.current(warehouse) is kept
    assert weight_after(weighings=[weighing("rated", True)]) > 1
    # The claim's rating is withdrawn, so its latest weighing is on no record.
    assert weight_after(weighings=[weighing("rated", None)]) == 1
    rating = {"source": SOURCE, "rating": "low", "weight": 0.25}
    assert weight_after(source_ratings=[rating]) == 0.25
