"""A site's rules for us, from its robots.txt."""

import re

from protego import Protego

from stancehouse.web.http import AGENT

_AGENT_LINE = re.compile(r"\s*user[- ]?agent[\s:]+(?P<token>[a-z_-]+|\*[^\s#]+)", re.IGNORECASE)


def _with_plain_agent(line: str) -> str:
    """A line, with any agent that it names reduced to us or "another".

    RFC 9309 compares whole product tokens, whereas Protego takes any prefix of our name for us,
    and our name with a version for someone else.
    """
    named = _AGENT_LINE.match(line)
    if named is None:
        return line
    is_ours = named["token"].strip("*").lower() == AGENT
    return f"User-agent: {AGENT if is_ours else 'another'}"


def parse_robots(text: str) -> Protego:
    return Protego.parse("\n".join(map(_with_plain_agent, text.splitlines())))
