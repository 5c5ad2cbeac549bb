"""Finds a pretrained model's files, downloading them the first time."""

import os
import sys
from pathlib import Path

from stancehouse.errors import ModelUnavailableError
from stancehouse.ids import content_id
from stancehouse.settings import EMBEDDING_MODEL, NLI_MODEL

# Safetensors only: other weight formats can run code when they are loaded.
_FILES = ["*.json", "model*.safetensors", "*.model", "vocab.txt", "merges.txt"]
_OTHER_FORMATS = ["onnx/*", "openvino/*"]
# What ships was fitted on these very weights, whatever is later published under their names.
_REVISIONS = {
    NLI_MODEL: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    EMBEDDING_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def _complete(folder: Path) -> bool:
    tokenizer = any((folder / name).exists() for name in ("tokenizer.json", "vocab.txt"))
    return tokenizer and (folder / "config.json").exists() and any(folder.glob("*.safetensors"))


def locate(name: str) -> tuple[Path, str]:
    """The folder and revision of a Hugging Face model, or of a model in a local folder."""
    if (folder := Path(name)).is_dir():
        files = sorted(path for path in folder.iterdir() if path.is_file())
        return folder, content_id([(f.name, f.stat().st_size, f.stat().st_mtime) for f in files])

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    revision = _REVISIONS.get(name)
    try:
        cached = hub.try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(cached, str) and _complete(folder := Path(cached).parent):
            return folder, folder.name
        print(f"Downloading {name}. This happens once.", file=sys.stderr)
        # Loading an earlier model turns them off.
        hub.utils.enable_progress_bars()
        folder = Path(
            hub.snapshot_download(
                name, revision=revision, allow_patterns=_FILES, ignore_patterns=_OTHER_FORMATS
            )
        )
    except Exception as error:
        raise ModelUnavailableError(
            f"Can't download the model {name} ({type(error).__name__}). Check its name and connect"
            " to huggingface.co once, or name a folder that holds it under [encoders] in"
            " stancehouse.toml."
        ) from None
    if not _complete(folder):
        raise ModelUnavailableError(
            f"The model {name} lacks its tokenizer or its safetensors weights. Connect to"
            " huggingface.co to finish its download, or choose another under [encoders]."
        )
    return folder, folder.name
