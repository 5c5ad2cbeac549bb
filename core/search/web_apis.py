"""What the web's search APIs have in common, in their queries and their replies."""

import json
import re
from typing import Any

from stancehouse.addresses import is_web_address
from stancehouse.search.base import Result
from stancehouse.web.http import Reply

# Engines read these as operators: quotes, site:, a leading minus, and SearXNG's !, : and <.
_OPERATORS = re.compile(r"""(?<!\S)[!:<+~-]+|["“”«»*|]|:(?!\d)""")


def plain(text: str, limit: int) -> str:
    """A claim as whole words only, so that it can't steer the engine, in so many characters."""
    while (plainer := _OPERATORS.sub(" ", text)) != text:
        text = plainer
    text = " ".join(text.split())
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0]


def linked_results(items: Any, key: str) -> list[Result]:
    """A result for each item of a JSON list that has a web address under `key`."""
    if not isinstance(items, list):
        raise TypeError
    urls = [item.get(key) for item in items if isinstance(item, dict)]
    return [Result(url) for url in urls if isinstance(url, str) and is_web_address(url)]


def error_field(reply: Reply, name: str) -> str:
    """A field of the `error` object in a refusal's JSON. Empty if there is none."""
    try:
        return str(json.loads(reply.body, strict=False)["error"][name])
    except (ValueError, TypeError, LookupError, RecursionError):
        return ""
