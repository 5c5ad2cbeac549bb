"""A clock and a name resolver that tests control."""

import os
import socket
import time


class Clock:
    """Runs as the real one does, but jumps over every sleep."""

    def __init__(self, monkeypatch):
        self.skipped = 0
        real = time.time
        monkeypatch.setattr(time, "time", lambda: real() + self.skipped)
        monkeypatch.setattr(time, "sleep", self.skip)

    def skip(self, seconds):
        self.skipped += seconds


def resolve_only(monkeypatch, names):
    """Keeps a test on this machine: no proxy is set, and only these names have an address."""
    real = socket.getaddrinfo

    def look_up(name, port, *_, **__):
        name = names.get(name, name)
        return real(name, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
