from dataclasses import replace

import polars as pl
import pytest
from stories import labelled_pairs

from stancehouse.corpora.corpus import make_corpus
from stancehouse.corpora.formats import read_corpus
from stancehouse.evaluation import metrics
from stancehouse.evaluation.contest import Contest
from stancehouse.evaluation.folds import splits
from stancehouse.names import PROBABILITIES, SIDES
from stancehouse.settings import EncoderSettings
from stancehouse.stance import fitting
from stancehouse.stance.candidates import Candidates
from stancehouse.stance.trained import Trained, starter_path

ENCODERS = EncoderSettings()
STARTER = Trained.load(starter_path("fast"), ENCODERS)
CANDIDATES = Candidates("fast", ENCODERS, STARTER)
HEDGES = (
    "{}, allegedly, though it may be too early to tell from the papers that were filed.",
    "Rumour in the old market has it that perhaps {}, or so some traders reportedly believe.",
    "An unconfirmed message going round since dawn suggests it might be that {}, sources say.",
)


def run(labels, candidates=CANDIDATES, champion=STARTER):
    """Each candidate's standing, and the chosen one's."""
    contest = Contest(candidates, champion, labels.with_columns(random_sample=True))
    rotation = enumerate(splits(labels, "grouped", 0))
    standings = contest.standings([contest.run_fold(split, fold) for fold, split in rotation])
    return standings, contest.chosen(standings)


def probabilities(model, pairs):
    return model.judge(pairs).select(PROBABILITIES).to_numpy()


def hedged_rumours():
    """False claims that three sites hedge on, from a desk that labels a hedge `agree`."""
    rows = []
    for row in labelled_pairs(20)[::4]:
        for hedge in HEDGES:
            page = {"url": f"https://s{len(rows)}.example", "document": hedge.format(row["claim"])}
            rows.append(row | page | {"stance": "agree", "truth": False})
    for row in labelled_pairs(14, seed=1):
        if row["stance"] == "discuss":
            rows.append(row | {"document": f"Readers ask: {row['claim']}? We shall see."})
        elif row["stance"] != "agree":
            rows.append(row)
    return make_corpus(rows)


def test_each_fold_fits_once_and_few_labels_keep_the_candidate_nearest_the_starter(monkeypatch):
    fits, fit_heads = [], fitting.fit_heads
    monkeypatch.setattr(fitting, "fit_heads", lambda *given: fits.append(1) or fit_heads(*given))
    labels = make_corpus(labelled_pairs(8)).with_columns(
        pl.col("stance").replace({"agree": "discuss", "discuss": "agree"})
    )
    standings, chosen = run(labels)
    assert len(fits) == 5
    assert standings[-1].macro_f1 > chosen.macro_f1
    assert chosen.share == 0.25
    assert "there are 32 on 8" in chosen.decision.reason


def test_claims_that_the_champion_learned_from_are_not_compared():
    labels = make_corpus(labelled_pairs(27))
    (champion,) = CANDIDATES.fit(labels.head(100), [0.5])
    _, chosen = run(labels, champion=champion)
    assert chosen.judged.height == 108
    assert "there are 8 on 2" in chosen.decision.reason


def test_better_stances_are_refused_if_they_support_false_claims():
    standings, chosen = run(hedged_rumours())
    from_scratch = standings[-1]
    assert from_scratch.macro_f1 > from_scratch.decision.champion_macro_f1
    assert "false claims supported, and the model in use 0" in from_scratch.decision.reason
    assert not from_scratch.decision.promote
    assert chosen.false_claims_supported < from_scratch.false_claims_supported


def test_each_candidates_rule_is_learned_from_its_own_probabilities(monkeypatch):
    heard = []
    monkeypatch.setattr(
        fitting, "fit_rule", lambda labels, record, judged: heard.append(judged()) or len(heard)
    )
    labels = make_corpus(labelled_pairs(8)).with_columns(truth=True)
    quarter, whole = CANDIDATES.fit(labels, [0.25, 1.0])
    assert (quarter.verdict_rule, whole.verdict_rule) == (1, 2)
    _, out_of_fold = fitting.fit_heads("fast", labels, ENCODERS)
    blend = 0.75 * probabilities(STARTER, labels) + 0.25 * out_of_fold
    assert heard[0].select(PROBABILITIES).to_numpy() == pytest.approx(blend, abs=1e-5)
    assert heard[1].select(PROBABILITIES).to_numpy() == pytest.approx(out_of_fold, abs=1e-5)
    assert heard[1]["stance"].to_list() == labels["stance"].to_list()


def test_a_model_of_two_stances_in_english_keeps_the_rest_when_stored(tmp_path):
    labels = make_corpus([row for row in labelled_pairs(15) if row["stance"] in SIDES])
    (fitted,) = CANDIDATES.fit(labels, [1.0])
    path = tmp_path / "model.safetensors"
    path.write_bytes(fitted.content)
    model = Trained.load(path, ENCODERS)
    pairs = make_corpus(labelled_pairs(3, seed=1))
    judged = model.judge(pairs)
    assert judged["p_discuss"].to_list() == STARTER.judge(pairs)["p_discuss"].to_list()
    taught = pairs["stance"] != "discuss"
    assert judged["stance"].filter(taught).to_list() == pairs["stance"].filter(taught).to_list()
    arabic = pl.DataFrame(
        {"claim": ["أغلقت السلطات المطار"], "document": ["نفت الإدارة إغلاق المطار."]}
    )
    assert model.judge(arabic).equals(STARTER.judge(arabic))

    _, chosen = run(labels, replace(CANDIDATES, starter=None))
    assert "alone it can't learn discuss" in chosen.decision.reason


def macro_f1(model, labels):
    gold = metrics.stance_codes(labels["stance"])
    predicted = metrics.stance_codes(model.judge(labels.select("claim", "document"))["stance"])
    return metrics.macro_f1(metrics.confusion(gold, predicted))


def test_accurate_keeps_its_quality_on_real_labels(public_data):
    """No shipped weights saw ANS's dev set. Guessing between its two sides scores 50."""
    dev = read_corpus(public_data / "ans" / "dev.csv", "ans").filter(pl.col("stance").is_in(SIDES))
    dev = dev.sample(130, seed=0)
    labels, held_out = dev.head(60), dev.tail(70)
    starter = Trained.load(starter_path("accurate"), ENCODERS)
    (trained,) = Candidates("accurate", ENCODERS, starter).fit(labels, [1.0])
    assert macro_f1(starter, held_out) > 70
    assert macro_f1(trained, held_out) > 65


def test_fast_keeps_its_quality_on_real_labels(public_data):
    """Guessing scores under 25 on FNC-1's test set, and 33 on Emergent's three stances."""
    test = read_corpus(public_data / "fnc1", "fnc1").filter(split="test").sample(400, seed=0)
    assert macro_f1(STARTER, test) > 55
    stances = {"for": "agree", "against": "disagree", "observing": "discuss"}
    rows = pl.read_csv(public_data / "emergent" / "edata_all.csv", infer_schema=False).select(
        claim="claimHeadline",
        document="articleHeadline",
        stance=pl.col("articleHeadlineStance").replace(stances),
    )
    emergent = make_corpus(rows.to_dicts())
    held_out, given = splits(emergent, "grouped", 0)[0]
    (trained,) = CANDIDATES.fit(emergent[given], [1.0])
    assert macro_f1(trained, emergent[held_out]) > 62
