"""Finds the public corpora that the benchmarks read."""

import os
import sys
from pathlib import Path


def data_folder(name: str) -> Path:
    root = os.environ.get("STANCEHOUSE_TEST_DATA")
    if not root or not (folder := Path(root, name)).exists():
        sys.exit(
            f"Set STANCEHOUSE_TEST_DATA to a folder that holds {name}/. See docs/benchmarks.md."
        )
    return folder
