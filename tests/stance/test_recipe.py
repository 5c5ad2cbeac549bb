"""The recipe trains a network in torch, and the product must read with the very same one."""

from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from stories import AGREES, CLAIM, DISAGREES

from stancehouse.encoders.base_model import BaseModel, Passage
from stancehouse.encoders.download import locate
from stancehouse.encoders.reader import Reader
from stancehouse.settings import NLI_MODEL, EncoderSettings

# The labels are the wrong way round, so only training can make the reader give them.
PASSAGES = [Passage(CLAIM, (AGREES,)), Passage(CLAIM, ("It rained.", DISAGREES))]
LABELS = ["unrelated", "agree"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from recipe.lesson import Lesson, save_lessons

    taught = [Lesson(passage, label, [0]) for passage, label in zip(PASSAGES, LABELS, strict=True)]
    for kind in ("story", "reported", "denied_inference", "coverage"):
        save_lessons(taught, tmp_path / "taught" / f"{kind}.json.gz")
    (tmp_path / "base").symlink_to(locate(NLI_MODEL)[0])
    np.save(tmp_path / "seen.npy", np.zeros(1, np.uint64))
    return tmp_path


def test_the_exported_reader_says_what_the_network_was_taught(folder):
    from recipe import export, reader
    from recipe.network import Network

    quick = {"tokens": 100, "frozen_layers": 10}
    first = reader.FIRST._replace(steps=24, rate=2e-3, **quick)
    finishing = [stage._replace(steps=at, **quick) for at, stage in enumerate(reader.FINISHING, 1)]
    reader.main(folder, first, finishing)
    once, twice, mean = (
        load_file(folder / name)["stance.weight"].float()
        for name in (*(stage.file for stage in finishing), reader.TRAINED_FILE)
    )
    assert (mean - twice).norm() < (mean - once).norm()
    (folder / "adapter").write_bytes(export.packed(folder))
    said = Reader(EncoderSettings(precision="float32"), folder / "adapter").read(PASSAGES).logits
    assert said.argmax(axis=1).tolist() == [3, 0]

    network = Network(folder / "base").eval()
    network.load_state_dict(load_file(folder / reader.TRAINED_FILE), strict=False)
    ids = torch.tensor([BaseModel(folder / "base").tokens(PASSAGES[1]).ids])
    assert np.abs(network(ids, ids >= 0).logits.detach().numpy() - said[1]).max() < 0.01
