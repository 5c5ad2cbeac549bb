"""Finds a class that plugs in: ours by its module's name, and a user's by `module:Class`.

Importing runs code. So a name may come from the settings or a command's option, and never from an
HTTP request or a flow's parameter. `--help` imports this module, which must stay light.
"""

import importlib
import importlib.util
import os
import pkgutil
import re
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stancehouse.errors import InputError
from stancehouse.ids import content_id

ARCHIVE = "archive"
_CLASS_NAME = re.compile(r"\w+(?:\.\w+)*:\w+")


def is_class_name(name: str) -> bool:
    return bool(_CLASS_NAME.fullmatch(name))


def code_version(folder: Path) -> str:
    """Changes whenever a Python file in the folder is saved, added or removed."""
    files = {str(path): path.stat() for path in folder.rglob("*.py") if path.is_file()}
    return content_id({name: (file.st_mtime_ns, file.st_size) for name, file in files.items()})


class _ImportPath:
    """The one plugins folder that Python imports from. A process has only one `sys.path`.

    `serve` outlives the user's edits, and a notebook may open several workspaces. In both cases
    what was imported before is forgotten.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._current: tuple[Path, str] | None = None
        # A program may put back an older `sys.path`, so every folder that was used is remembered.
        self._used: set[Path] = set()

    def use(self, folder: Path) -> None:
        version = code_version(folder)
        with self._lock:
            if self._current != (folder, version):
                self._forget_all()
            self._current = folder, version
            self._used.add(folder)
            if str(folder) not in sys.path:
                # It goes last, so that no file there can stand in for a library.
                sys.path.append(str(folder))
            importlib.invalidate_caches()

    def _forget_all(self) -> None:
        folders = {str(folder) for folder in self._used}
        sys.path[:] = [entry for entry in sys.path if entry not in folders]
        inside = tuple(folder + os.sep for folder in folders)
        for name, module in sys.modules.copy().items():
            # Some libraries' modules import more whenever an attribute is asked for.
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str) and file.startswith(inside):
                sys.modules.pop(name, None)


_IMPORT_PATH = _ImportPath()


def user_class(name: str, base: type, folder: Path) -> Any:
    """The subclass of `base` with that name. Its module is installed, or lies in `folder`."""
    if not is_class_name(name):
        raise InputError(f"{name!r} is not the name of a class. Write it as module:Class.")
    _IMPORT_PATH.use(folder)
    try:
        found = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Can't load {name}: {type(error).__name__}: {error}. Its module must be installed, or"
            f" lie in {folder}."
        ) from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{name} must be a subclass of {base.__module__}.{base.__name__}.")
    return found


@dataclass(frozen=True)
class Registry:
    """The classes of one kind that we ship. Each is a module of `package`, and has its name."""

    package: str
    base_name: str

    def names(self) -> list[str]:
        """Lists the package's folder, and imports nothing."""
        spec = importlib.util.find_spec(self.package)
        assert spec is not None
        modules = pkgutil.iter_modules(spec.submodule_search_locations)
        return sorted(module.name for module in modules if not module.name.startswith("_"))

    def base(self) -> Any:
        return pkgutil.resolve_name(f"{self.package}:{self.base_name}")

    def shipped(self, name: str) -> Any:
        """The one subclass of the base that the module of that name defines."""
        module = importlib.import_module(f"{self.package}.{name}")
        classes = [value for value in vars(module).values() if isinstance(value, type)]
        defined = [one for one in classes if one.__module__ == module.__name__]
        (found,) = [one for one in defined if issubclass(one, self.base())]
        return found


ENGINES = Registry("stancehouse.engines", "Engine")
FEEDS = Registry("stancehouse.feeds", "Feed")


def our_engines() -> list[str]:
    """The engines that need no `class`. The archive is the warehouse's own index."""
    return [ARCHIVE, *ENGINES.names()]
