"""Times jobs, and lays the times out as one Markdown table."""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
ALONE, COMMAND, PYTHON = "command, no `serve`", "command", "Python"
API, DASHBOARD = "HTTP API", "dashboard"
_INTERFACES = (ALONE, COMMAND, PYTHON, API, DASHBOARD)


def shown(seconds: float) -> str:
    if seconds < 0.1:
        return f"{1_000 * seconds:.1f} ms"
    return f"{1_000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Stopwatch:
    """Keeps a time for each job and interface. `remarks` are printed under the table."""

    def __init__(self) -> None:
        self._seconds: dict[str, dict[str, float]] = defaultdict(dict)
        self.remarks: list[str] = []

    def _keep(self, job: str, interface: str, seconds: float) -> float:
        self._seconds[job][interface] = seconds
        print(f"{job}, {interface}: {shown(seconds)}", file=sys.stderr, flush=True)
        return seconds

    def once(self, job: str, interface: str, work: Callable[[], object]) -> float:
        return self._keep(job, interface, seconds_of(work))

    def median(
        self, job: str, interface: str, work: Callable[[Item], object], items: Iterable[Item]
    ) -> float:
        """Times the work on each item by itself, and keeps the median."""
        times = [seconds_of(lambda item=item: work(item)) for item in items]
        return self._keep(job, interface, statistics.median(times))

    def target(self, finding: str, is_met: bool) -> None:
        self.remarks.append(f"{finding}: {'met' if is_met else 'MISSED'}.")

    def __str__(self) -> str:
        rows = [["job", *_INTERFACES], ["---"] * (len(_INTERFACES) + 1)]
        for job, times in self._seconds.items():
            rows.append([job, *(shown(times[one]) if one in times else "" for one in _INTERFACES)])
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join([table, *self.remarks])
