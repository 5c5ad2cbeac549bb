"""Finds a user's own class from its name, `module:Class`.

Importing runs code. So a name may come from the settings or a command's option, and never from an
HTTP request or a flow's parameter.
"""

import importlib
import pkgutil
import re
import sys
from pathlib import Path
from typing import Any

from stancehouse.errors import InputError

_CLASS_NAME = re.compile(r"\w+(?:\.\w+)*:\w+")


def is_class_name(name: str) -> bool:
    return bool(_CLASS_NAME.fullmatch(name))


def user_class(name: str, base: type, folder: Path) -> Any:
    """The subclass of `base` with that name. Its module is installed, or lies in `folder`."""
    if not is_class_name(name):
        raise InputError(f"{name!r} is not the name of a class. Write it as module:Class.")
    if str(folder) not in sys.path:
        # It goes last, so that no file there can stand in for a library.
        sys.path.append(str(folder))
    importlib.invalidate_caches()
    try:
        found = pkgutil.resolve_name(name)
    except Exception as error:
        raise InputError(
            f"Can't load {name}: {type(error).__name__}: {error}. Its module must be installed, or"
            f" lie in {folder}."
        ) from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{name} must be a subclass of {base.__module__}.{base.__name__}.")
    return found
