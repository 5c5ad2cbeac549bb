"""The people who may sign in, in the workspace's users.json."""

import hashlib
import hmac
import json
import re
import secrets

from stancehouse.annotation.people import person_key
from stancehouse.errors import InputError
from stancehouse.text.normalise import printable, tidy
from stancehouse.warehouse.commits import write_atomically
from stancehouse.workspace import Workspace

People = dict[str, dict[str, str]]
_SHORTEST_PASSWORD = 10
_LONGEST_NAME = 60
# Checked in place of an unknown person, so that a wrong name takes as long as a wrong password.
_NOBODY = {"salt": "", "digest": ""}


def checked_name(name: str) -> str:
    """The name as typed, with single spaces. It may have vowel marks."""
    name = printable(" ".join(name.split()))
    if len(name) > _LONGEST_NAME or not re.fullmatch(r"\w[\w .@'-]*", tidy(name)):
        raise InputError("A name has up to 60 letters, digits and spaces.")
    return name


def _digest(password: str, salt: str) -> str:
    return hashlib.scrypt(password.encode(), salt=salt.encode(), n=2**14, r=8, p=5).hex()


class Accounts:
    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.root / "users.json"

    def people(self) -> People:
        return dict(json.loads(self._path.read_bytes())) if self._path.exists() else {}

    def _of(self, name: str) -> People:
        """A person's accounts. An older file may have one for each spelling of their name."""
        key = person_key(name)
        return {stored: one for stored, one in self.people().items() if person_key(stored) == key}

    def _others(self, name: str) -> People:
        own = self._of(name)
        return {stored: one for stored, one in self.people().items() if stored not in own}

    def spelling(self, name: str) -> str:
        """The name as their account has it, if they have one."""
        return next(iter(self._of(name)), name)

    def _save(self, people: People) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path, json.dumps(people, indent=1).encode(), private=True)

    def add(self, name: str, password: str, role: str | None = None) -> str:
        """Sets a person's password, and returns their role: the one given, else their old one."""
        if len(password) < _SHORTEST_PASSWORD:
            raise InputError(f"A password needs at least {_SHORTEST_PASSWORD} characters.")
        name, salt = self.spelling(checked_name(name)), secrets.token_hex(16)
        held = {account["role"] for account in self._of(name).values()} or {"editor"}
        if role is None and len(held) > 1:
            raise InputError(f"{name} has accounts in both roles. Choose one with --role.")
        role = role or held.pop()
        account = {"role": role, "salt": salt, "digest": _digest(password, salt)}
        self._save(self._others(name) | {name: account})
        return role

    def remove(self, name: str) -> None:
        if not self._of(name):
            raise InputError(f"Nobody is called {name!r}. `stancehouse users list` lists them.")
        self._save(self._others(name))

    def verify(self, name: str, password: str) -> str | None:
        """A stamp for the session, which stops matching when the password changes."""
        for account in self._of(name).values() or [_NOBODY]:
            if hmac.compare_digest(_digest(password, account["salt"]), account["digest"]):
                return account["salt"]
        return None

    def role(self, name: str | None, stamp: str | None) -> str | None:
        """The role of the account whose password gave the stamp."""
        accounts = self._of(name or "").values()
        return next((account["role"] for account in accounts if account["salt"] == stamp), None)
