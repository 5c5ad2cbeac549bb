"""Words an alert, and sends it to one of Apprise's addresses."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import regex

from stancehouse.files.rows import counted
from stancehouse.text.normalise import printable

_LISTED = 10
_CLAIM_CHARACTERS = 200
# Each service has its own markup, and a webhook may pass a message on to any of them.
_LOOK_ALIKES = str.maketrans("<>[]{}*_~`|\\&#", "‹›()()∗‗∼'¦⧵＆♯")
# Chat and mail programs make links of bare addresses, so no escaping would stop these.
_DEFUSED = (
    (regex.compile(r"\p{Cf}"), ""),
    (regex.compile(r"[@＠]"), "(at)"),
    (regex.compile(r"(?<=\S)[.。．｡](?=\p{L})|\.(?=\d{1,3}\.\d)"), "(.)"),
    (regex.compile(r":(?=[\p{L}/+])|(?<=\p{L}):(?=\S)"), ": "),
    (regex.compile(r"(?<!\w)/"), "∕"),
)


class Changed(NamedTuple):
    """A claim whose verdict is no longer the `earlier` one."""

    claim_id: str
    text: str
    earlier: str | None
    verdict: str | None


class Returned(NamedTuple):
    """A claim that the desk has rated, and that was seen again."""

    claim_id: str
    text: str
    rating: str


def inert(text: str) -> str:
    """The start of a text, on one line, with nothing that becomes markup, a mention or a link."""
    text = " ".join(printable(text).split()).translate(_LOOK_ALIKES)
    for pattern, replacement in _DEFUSED:
        text = pattern.sub(replacement, text)
    return text if len(text) <= _CLAIM_CHARACTERS else f"{text[:_CLAIM_CHARACTERS]}…"


def _quoted(claim: Changed | Returned) -> str:
    return f"(claim {claim.claim_id}): “{inert(claim.text)}”"


class News(NamedTuple):
    """What one address has yet to hear. Each of `failures` is a kind and a name: "source wire"."""

    failures: Sequence[str]
    changed: Sequence[Changed]
    returned: Sequence[Returned]

    def size(self) -> int:
        return len(self.failures) + len(self.changed) + len(self.returned)

    def title(self) -> str:
        parts = []
        if self.failures:
            parts.append(counted(len(self.failures), "new failure"))
        if self.changed:
            parts.append(f"{counted(len(self.changed), 'verdict')} changed")
        if self.returned:
            parts.append(f"{counted(len(self.returned), 'rated claim')} seen again")
        return f"stancehouse: {', '.join(parts)}"

    def _lines(self) -> list[str]:
        failures = [
            f"The {name} is failing. Run stancehouse status to see why."
            for name in self.failures[:_LISTED]
        ]
        changed = [
            f"Verdict changed from {one.earlier or 'none'} to {one.verdict or 'none'}"
            f" {_quoted(one)}"
            for one in self.changed[:_LISTED]
        ]
        returned = [
            f"Seen again, and rated {one.rating} by the desk {_quoted(one)}"
            for one in self.returned[:_LISTED]
        ]
        return [*failures, *changed, *returned][:_LISTED]

    def body(self, room: int) -> str:
        """As many whole lines as fit in `room` characters, and a count of the rest."""
        lines = self._lines()
        while True:
            rest = self.size() - len(lines)
            body = "\n".join([*lines, f"{rest:,} more are on the dashboard."] if rest else lines)
            if len(body) <= room or not lines:
                return body
            lines.pop()


def send(address: str, news: News) -> str | None:
    """Sends the news as one message. Returns why it could not, in words that hold no secret."""
    import apprise

    # Its log and its errors quote parts of the address.
    logging.getLogger("apprise").disabled = True
    try:
        service = apprise.Apprise.instantiate(address)
        if service is None:
            return "Apprise can't read the address"
        title = news.title()
        # A service with no titles puts the title on the body's first line.
        body = news.body(service.body_maxlen - len(title) - len("\r\n"))
        sent = apprise.Apprise(service).notify(body, title, body_format=apprise.NotifyFormat.TEXT)
    except Exception as error:
        return f"Apprise failed with {type(error).__name__}"
    return None if sent else "the service did not answer, or refused it"
