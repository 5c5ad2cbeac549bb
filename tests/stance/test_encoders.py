import numpy as np
import pytest
import torch
import transformers

from stancehouse.encoders.cache import VectorCache, cache_folder
from stancehouse.encoders.deberta import cache_positions
from stancehouse.encoders.download import locate
from stancehouse.errors import ModelUnavailableError
from stancehouse.settings import EncoderSettings


def test_cached_positions_give_the_stock_models_result():
    folder, _ = locate(EncoderSettings().nli)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder, dtype=torch.float32
    )
    # Past 128 tokens, distances share buckets; the short pair is padded.
    batch = transformers.AutoTokenizer.from_pretrained(folder)(
        ["Prices rose in the north. " * 30, "لم يرتفع السعر"],
        ["Prices fell"] * 2,
        padding=True,
        return_tensors="pt",
    )
    with torch.no_grad():
        stock = model.eval()(**batch).logits
        cache_positions(model)
        assert "CachedPositionAttention" in str(model)
        assert torch.allclose(model(**batch).logits, stock, atol=1e-3)


def test_the_cache_resumes_keeps_models_apart_and_stays_in_its_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("STANCEHOUSE_CACHE", str(tmp_path))
    computed = []

    def compute(inputs):
        for at, (text,) in enumerate(inputs):
            if text == "stop":
                raise KeyboardInterrupt
            computed.append(text)
            yield [at], np.full((1, 8_000), len(text))

    with pytest.raises(KeyboardInterrupt):
        VectorCache("one", 1).vectors([("a",), ("stop",)], compute)
    assert VectorCache("one", 1).vectors([("bb",), ("a",), ("bb",)], compute)[:, 0].tolist() == [
        2,
        1,
        2,
    ]
    VectorCache("other", 1).vectors([("a",)], compute)
    assert computed == ["a", "bb", "a"]
    VectorCache("one", 1).vectors([(str(n),) for n in range(300)], compute)
    assert (cache_folder() / "encoders.sqlite").stat().st_size < 1.2 * 2**20


def test_being_offline_is_explained(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ModelUnavailableError, match=r"connect to huggingface\.co"):
        locate("stancehouse-tests/absent")
