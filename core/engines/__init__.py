"""The search engines. Each module here is one, under the module's name.

A user's own engine imports these names. docs/extending.md has an example.
"""

from stancehouse.search.base import Engine, EngineError, Result
from stancehouse.search.engine import Query

__all__ = ["Engine", "EngineError", "Query", "Result"]
