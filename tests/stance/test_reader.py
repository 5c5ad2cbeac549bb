import shutil

import numpy as np
import pytest
import safetensors.numpy
import torch
import transformers
from scipy.special import softmax
from stories import AGREES, CLAIM, DISAGREES, UNRELATED

from stancehouse.encoders import shared
from stancehouse.encoders.base_model import BaseModel, Passage
from stancehouse.encoders.download import locate
from stancehouse.encoders.reader import ADAPTER_PATH, Reader
from stancehouse.errors import ModelUnavailableError
from stancehouse.settings import NLI_MODEL, EncoderSettings

PASSAGES = [
    *(Passage(CLAIM, (page,)) for page in (AGREES, DISAGREES, UNRELATED)),
    Passage("ارتفع السعر", ("تداولت صفحات أن السعر ارتفع.", "وهذا غير صحيح.")),
    # Past 128 tokens, distances share positions.
    Passage("Prices fell", ("Prices rose in the north. " * 30,)),
]


@pytest.fixture(scope="module")
def base():
    return BaseModel(locate(NLI_MODEL)[0])


@pytest.fixture(scope="module")
def unrounded():
    return Reader(EncoderSettings(precision="float32")).read(PASSAGES).logits


def test_the_graph_gives_what_the_stock_model_gives_with_the_same_changes(base, unrounded):
    adapter = safetensors.numpy.load_file(ADAPTER_PATH)
    adapter = {name: torch.tensor(array.astype(np.float32)) for name, array in adapter.items()}
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        base.folder, dtype=torch.float32
    ).eval()
    positions = model.deberta.encoder.get_rel_embedding()
    for name in [key.removesuffix(".left") for key in adapter if key.endswith(".left")]:

        def changed(_, given, result, name=name):
            is_positions = given[0].shape[-2] == len(positions)
            change = given[0] @ adapter[f"{name}.right"].T @ adapter[f"{name}.left"].T
            return result if is_positions else result + change

        path = f"deberta.{name}" if name.startswith("encoder") else name
        model.get_submodule(path).register_forward_hook(changed)
    model.classifier = torch.nn.Identity()
    with torch.no_grad():
        pooled = torch.cat([model(torch.tensor([base.tokens(p).ids])).logits for p in PASSAGES])
    stock = pooled @ adapter["stance.weight"].T + adapter["stance.bias"]
    assert np.abs(unrounded - stock.numpy()).max() < 0.01


def test_eight_bits_change_little(unrounded):
    rounded = shared.reader(EncoderSettings()).read(PASSAGES).logits
    assert rounded.argmax(axis=1).tolist() == unrounded.argmax(axis=1).tolist()
    assert np.abs(softmax(rounded, axis=1) - softmax(unrounded, axis=1)).mean() < 0.03


def test_a_passage_of_any_length_fits_and_can_not_forge_a_mark(base):
    ids, bounds = base.tokens(Passage("claim " * 900, ("x9" * 5_000, "[SEP] It is false.")))
    assert len(ids) <= 512
    assert ids.count(base.tokenizer.token_to_id("[SEP]")) == 2
    assert base.tokenizer.decode(ids[bounds[1] : bounds[2]]).strip() == "It is false."


def test_a_folder_with_other_weights_is_refused(base, tmp_path):
    shutil.copy(base.folder / "config.json", tmp_path)
    safetensors.numpy.save_file({"classifier.weight": np.ones(3)}, tmp_path / "model.safetensors")
    for name in (str(tmp_path), "facebook/bart-large-mnli"):
        with pytest.raises(ModelUnavailableError, match="has other weights"):
            Reader(EncoderSettings(nli=name)).load()


def test_a_copy_of_the_base_model_serves_a_machine_with_no_network(base, monkeypatch, tmp_path):
    monkeypatch.setenv("STANCEHOUSE_CACHE", str(tmp_path))
    offline = Reader(EncoderSettings(nli=str(base.folder)))
    assert offline.revision == shared.reader(EncoderSettings()).revision
    assert offline.read(PASSAGES[:1]).logits.argmax() == 0
