"""Finds a pretrained model's files, downloading them the first time."""

import hashlib
import os
import sys
from pathlib import Path
from typing import Any

from stancehouse.encoders.cache import cache_folder
from stancehouse.errors import ModelUnavailableError
from stancehouse.ids import content_id
from stancehouse.settings import EMBEDDING_MODEL, NLI_MODEL
from stancehouse.state import State

# Safetensors only: other weight formats can run code when they are loaded.
_FILES = ["*.json", "model*.safetensors", "*.model", "vocab.txt", "merges.txt"]
_OTHER_FORMATS = ["onnx/*", "openvino/*"]
_DIGEST_KEPT_SECONDS = 365 * 86_400
# What ships was fitted on these very weights, whatever is later published under their names.
_REVISIONS = {
    NLI_MODEL: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    EMBEDDING_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def _complete(folder: Path) -> bool:
    tokenizer = any((folder / name).exists() for name in ("tokenizer.json", "vocab.txt"))
    return tokenizer and (folder / "config.json").exists() and any(folder.glob("*.safetensors"))


def _digest(path: Path) -> str:
    """A hash of a file's content. It is remembered, since weights take seconds to read."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    remembered, about = State(cache_folder() / "digests.sqlite"), path.stat()
    key = content_id(path.resolve(), about.st_size, about.st_mtime_ns, about.st_ctime_ns)
    digest = remembered.get(key)
    if digest is None:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        remembered.put(key, digest, _DIGEST_KEPT_SECONDS)
    return str(digest)


def _folder_revision(folder: Path) -> str:
    """The same for every copy of a model, whatever else its folder holds."""
    paths = {path for pattern in (*_FILES, "*Pooling/config.json") for path in folder.glob(pattern)}
    digests = {
        path.relative_to(folder).as_posix(): _digest(path)
        for path in paths
        if path.is_file() and not path.name.startswith(".")
    }
    return content_id(digests)


def _limit_wait(request: Any) -> None:
    """The hub's client sets a timeout for files, but would wait for ever for a list of them."""
    from huggingface_hub.constants import HF_HUB_DOWNLOAD_TIMEOUT

    timeouts = request.extensions["timeout"]
    request.extensions["timeout"] = {
        stage: seconds or HF_HUB_DOWNLOAD_TIMEOUT for stage, seconds in timeouts.items()
    }


def locate(name: str) -> tuple[Path, str]:
    """The folder and revision of a Hugging Face model, or of a model in a local folder."""
    if (folder := Path(name)).is_dir():
        return folder, _folder_revision(folder)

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
        hooks = hub.get_session().event_hooks["request"]
        if _limit_wait not in hooks:
            hooks.append(_limit_wait)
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
