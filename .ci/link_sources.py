"""Builds .typing/, links in the shape of the installed package, for mypy and editors.

They can't follow the package-dir mapping in pyproject.toml.
"""

import shutil
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]

package = ROOT / ".typing" / "stancehouse"
shutil.rmtree(package, ignore_errors=True)
package.mkdir(parents=True)
for entry in (ROOT / FOLDERS.pop("stancehouse")).iterdir():
    if entry.name != "__pycache__":
        (package / entry.name).symlink_to(entry)
for name, folder in FOLDERS.items():
    (package / name.removeprefix("stancehouse.")).symlink_to(ROOT / folder)
