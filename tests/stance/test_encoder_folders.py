import json
import os
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest

from stancehouse.encoders.download import locate
from stancehouse.encoders.embedder import Embedder
from stancehouse.errors import ModelUnavailableError

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "ferry", "sank", "today"]


def test_a_folders_revision_follows_its_content_alone(tmp_path):
    model = tmp_path / "model"
    model.mkdir()
    (model / "config.json").write_text("{}")
    (model / "model.safetensors").write_bytes(bytes(100_000))
    copy = shutil.copytree(model, tmp_path / "copy")
    os.utime(copy / "model.safetensors", (1e9, 1e9))
    for stray in (".DS_Store", "._config.json", "README.md"):
        (copy / stray).write_text("left by the copying")
    assert locate(str(copy))[1] == locate(str(model))[1]
    (copy / "model.safetensors").write_bytes(bytes(61_803) + b"\1" + bytes(38_196))
    assert locate(str(copy))[1] != locate(str(model))[1]


def test_a_silent_hub_is_given_up_on(site, tmp_path):
    hub, ended = site(), threading.Event()

    class Silent(dict):
        def get(self, *_):
            ended.wait()
            return 404, ""

    hub.routes = Silent()
    script = (
        "import time; time.sleep = lambda _: None;"
        "from stancehouse.encoders.download import locate;"
        "from stancehouse.settings import NLI_MODEL; locate(NLI_MODEL)"
    )
    environment = {name: value for name, value in os.environ.items() if "HF_" not in name}
    environment |= {
        "HF_ENDPOINT": hub.url,
        "HF_HOME": str(tmp_path),
        "HF_HUB_DOWNLOAD_TIMEOUT": "1",
    }
    try:
        run = subprocess.run(
            [sys.executable, "-c", script], env=environment, capture_output=True, timeout=45
        )
    finally:
        ended.set()
    assert b"Can't download the model" in run.stderr
    assert hub.requests


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A sentence encoder with random weights, and its states for "the ferry"."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(WORDS), num_hidden_layers=1, **sizes)
    model = transformers.BertModel(config).eval()
    model.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    with torch.no_grad():
        return folder, model(torch.tensor([[2, 5, 6, 3]])).last_hidden_state[0].numpy()


def pooled_by(config, folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "model")
    if config:
        (copy / "1_Pooling").mkdir()
        (copy / "1_Pooling/config.json").write_text(json.dumps(config))
    return Embedder(str(copy), "float32", 1)


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        (None, lambda states: states.mean(0)),
        ({"pooling_mode_mean_tokens": True, "include_prompt": True}, lambda states: states.mean(0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode_max_tokens": True}, lambda states: states.max(0)),
        ({"pooling_mode_weightedmean_tokens": True}, lambda states: [1, 2, 3, 4] @ states),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
    ],
)
def test_an_encoder_is_pooled_as_its_config_says(tiny, tmp_path, config, pool):
    folder, states = tiny
    padded, _ = pooled_by(config, folder, tmp_path).embed(["the ferry", "the ferry sank today"])
    assert padded == pytest.approx(pool(states) / np.linalg.norm(pool(states)), abs=2e-3)


def test_a_pooling_that_is_not_known_is_refused(tiny, tmp_path):
    with pytest.raises(ModelUnavailableError, match="one pooling"):
        pooled_by({"pooling_mode": ["cls", "max"]}, tiny[0], tmp_path)
