"""The feeds of claims, which the docs call claim sources. Each module here is one `kind`.

A user's own feed imports these names. docs/extending.md has an example.
"""

from stancehouse.claims.feed import Claim, Feed
from stancehouse.errors import PollError

__all__ = ["Claim", "Feed", "PollError"]
