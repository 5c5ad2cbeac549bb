"""Waits for what happens in the background."""

import time


def eventually(look, seconds=300):
    """The first value of `look()` that is true."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.25)
    return found
