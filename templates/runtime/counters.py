"""Reads the workers' own counters. It knows no engine: each PROOF_* variable names the series that make one counter."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import takewhile
from typing import TypeVar

from probe import GET_SECONDS, NotYet, Refused, metric_values, request

STALL_SECONDS = float(os.environ["STALL_SECONDS"])
READ_SECONDS = min(GET_SECONDS, STALL_SECONDS)
NAMES = ("REQUESTS", "TOKENS", "HELD", "ERRORS", "KV_RECEIVED", "KV_SENT", "KV_LOST", "NEEDED", "COMPUTED")
SERIES = {name: os.environ[f"PROOF_{name}"].split(" + ") for name in NAMES if os.environ.get(f"PROOF_{name}")}

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(64) as pool:
        return list(pool.map(work, items))


@dataclass
class Server:
    """A worker, or one node of a worker whose nodes each take requests."""

    name: str
    address: str
    # One reading for each round, with its TIME. A counter whose series are all absent is left out.
    readings: list[dict[str, float]] = field(default_factory=list)
    # Why its page could not be read before the point, and in the latest round.
    unreadable: str = ""
    silent: str = ""

    @property
    def role(self) -> str:
        return self.name.partition("_")[0]

    def has(self, counter: str) -> bool:
        return counter in self.readings[-1]

    def rise(self, counter: str, since: int = 0) -> float:
        """Some engines show a series only once it has been used, so absent is 0."""
        return self.readings[-1].get(counter, 0) - self.readings[since].get(counter, 0)

    def has_worked(self, since: int = 0) -> bool:
        return self.rise("REQUESTS", since) > 0 or self.rise("TOKENS", since) > 0

    def quiet_since(self) -> int:
        """The first round after which it did nothing."""
        return next(index for index in range(len(self.readings)) if not self.has_worked(index))

    def held_seconds(self, since: int) -> float:
        """For how long from that round on it held requests without a break."""
        held = list(takewhile(lambda reading: reading.get("HELD"), self.readings[since:]))
        return held[-1]["TIME"] - held[0]["TIME"] if held else 0

    def read(self, attempts: int = 2) -> dict[str, float]:
        """A page that does not answer repeats its last reading."""
        if self.unreadable or not SERIES:
            return {}
        try:
            page = request(f"http://{self.address}{os.environ['PROOF_PAGE']}", None, time.monotonic() + READ_SECONDS)
        except NotYet as cause:
            if attempts > 1 and not isinstance(cause, Refused):
                return self.read(attempts - 1)
            if not self.readings:
                self.unreadable = str(cause)
                return {}
            self.silent = str(cause)
            return self.readings[-1]
        self.silent = ""
        return {name: sum(values) for name, series in SERIES.items() if (values := metric_values(page, series))}


def read_all(servers: list[Server]) -> None:
    for server, reading in zip(servers, in_parallel(Server.read, servers), strict=True):
        server.readings.append({**reading, "TIME": time.monotonic()})
