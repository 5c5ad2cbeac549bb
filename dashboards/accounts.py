"""The people who may sign in, in the workspace's users.json."""

import hashlib
import hmac
import json
import re
import secrets

from stancehouse.errors import InputError
from stancehouse.warehouse.commits import write_atomically
from stancehouse.workspace import Workspace

_SHORTEST_PASSWORD = 10


def checked_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .@'-]{0,59}", name := " ".join(name.split())):
        raise InputError("A name has up to 60 letters, digits and spaces.")
    return name


def _digest(password: str, salt: str) -> str:
    return hashlib.scrypt(password.encode(), salt=salt.encode(), n=2**14, r=8, p=5).hex()


class Accounts:
    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.root / "users.json"

    def people(self) -> dict[str, dict[str, str]]:
        return dict(json.loads(self._path.read_bytes())) if self._path.exists() else {}

    def _save(self, people: dict[str, dict[str, str]]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path, json.dumps(people, indent=1).encode(), private=True)

    def add(self, name: str, password: str, role: str | None = None) -> str:
        """Sets a person's password, and returns their role: the one given, else their old one."""
        if len(password) < _SHORTEST_PASSWORD:
            raise InputError(f"A password needs at least {_SHORTEST_PASSWORD} characters.")
        name, people, salt = checked_name(name), self.people(), secrets.token_hex(16)
        role = role or people.get(name, {}).get("role", "editor")
        person = {"role": role, "salt": salt, "digest": _digest(password, salt)}
        self._save(people | {name: person})
        return role

    def remove(self, name: str) -> None:
        if (people := self.people()).pop(name, None) is None:
            raise InputError(f"Nobody is called {name!r}. `stancehouse users list` lists them.")
        self._save(people)

    def verify(self, name: str, password: str) -> str | None:
        """A stamp for the session, which stops matching when the password changes."""
        person = self.people().get(name, {"salt": "", "digest": ""})
        right = hmac.compare_digest(_digest(password, person["salt"]), person["digest"])
        return person["salt"] if right else None

    def role(self, name: str | None, stamp: str | None) -> str | None:
        person = self.people().get(name or "")
        return person["role"] if person and person["salt"] == stamp else None
