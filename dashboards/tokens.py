"""The API's tokens, as hashes in the workspace's tokens.json."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from filelock import FileLock

from stancehouse.annotation.people import person_key
from stancehouse.clock import now
from stancehouse.dashboards.accounts import Accounts, checked_name
from stancehouse.errors import InputError, WarehouseError
from stancehouse.warehouse.commits import write_atomically
from stancehouse.workspace import Workspace


class Token(NamedTuple):
    """A person's token has their `stamp`, and ends when their sign-ins do. A program's has none."""

    digest: str
    made_at: str
    stamp: str | None


def _digest(secret: str) -> str:
    # A token is 256 random bits, so unlike a password it needs no slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()


class Tokens:
    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.root / "tokens.json"
        self._lock = workspace.lock("tokens")
        self._accounts = Accounts(workspace)

    def _stored(self) -> dict[str, Token]:
        try:
            return {name: Token(**one) for name, one in json.loads(self._path.read_bytes()).items()}
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError, AttributeError):
            raise WarehouseError(
                f"{self._path} is damaged. Copy it back from a backup, or delete it and make new"
                " tokens."
            ) from None

    def _is_annotator(self, name: str) -> bool:
        person = self._accounts.people().get(self._accounts.spelling(name), {})
        return person.get("role") == "annotator"

    def _is_valid(self, name: str, token: Token) -> bool:
        if token.stamp is None:
            return not self._is_annotator(name)
        return self._accounts.role(name, token.stamp) == "editor"

    def valid(self) -> dict[str, Token]:
        """The tokens that open the API, by name."""
        return {name: one for name, one in self._stored().items() if self._is_valid(name, one)}

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Token]]:
        with FileLock(self._lock):
            tokens = self._stored()
            yield tokens
            content = json.dumps({name: one._asdict() for name, one in tokens.items()}, indent=1)
            write_atomically(self._path, content.encode(), private=True)

    def make(self, name: str) -> str:
        """Returns a new token, which replaces that name's last one."""
        name = self._accounts.spelling(checked_name(name))
        secret = f"sh_{secrets.token_urlsafe(32)}"
        if self._is_annotator(name):
            raise InputError(f"{name} is an annotator, and the API shows what only editors see.")
        stamp = self._accounts.people().get(name, {}).get("salt")
        with self._changing() as tokens:
            tokens[name] = Token(_digest(secret), f"{now():%Y-%m-%d %H:%M} UTC", stamp)
        return secret

    def revoke(self, name: str) -> bool:
        """Returns whether that name had a token."""
        with self._changing() as tokens:
            theirs = [one for one in tokens if person_key(one) == person_key(checked_name(name))]
            for one in theirs:
                del tokens[one]
        return bool(theirs)

    def holder(self, secret: str) -> str | None:
        """The name whose token this is, if it is valid."""
        digest = _digest(secret)
        for name, token in self._stored().items():
            if secrets.compare_digest(token.digest, digest) and self._is_valid(name, token):
                return name
        return None
