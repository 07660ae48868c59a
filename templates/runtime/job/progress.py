"""Tells a log that advances from one that only grows."""

from __future__ import annotations

import re
import time
from pathlib import Path

from job.log_text import last_lines, parse

# Enough to hold something new, however fast a log grows.
READ_BYTES = 2**17
MOST_REMEMBERED = 200_000
# What the job's probes and a router's health checks make a server say.
PROBED = re.compile(r"\b(GET|POST|HEAD)\b.{0,12}/|/v1/|/health|health.?check|heartbeat", re.IGNORECASE)
# What differs each time that the same thing is said.
INCIDENTAL = re.compile(
    r"""\d+:\d\d(:\d\d)?([.,]\d+)? | \d{4}[-/]\d\d[-/]\d\d
    | \d+(\.\d+){3}(:\d+)? | localhost:\d+
    | [\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12} | \b(?=[a-z]*\d)[a-z\d]{12,}\b
    | (attempt|retry|retries|try|elapsed|pid|port|id|ts|time)\W{0,3}[\d.]+(\ ?(/|of)\ ?\d+)?
    | [\d.?]+\ ?(\w*/s|s/\w+|[mµun]?s|sec(ond)?s?|m|min(ute)?s?|h|hours?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# In lines about waiting or serving, only a share of a whole tells of progress.
IDLING = re.compile(r"wait|retr[yi]|attempt|still|request|throughput|\bbatch\b|error|fail|unavailable", re.IGNORECASE)
NUMBER = re.compile(r"(\d+ ?(?:/|of) ?\d+|\d+%(?=\|| Completed))|[\d.]+")


def gist(text: str) -> str | None:
    """What a line says, apart from when it said it. Nothing, if a probe caused it."""
    speaker, _, message = parse(text[:2000])
    if PROBED.search(message):
        return None
    # A leading counter, as in "[3/9] Building", looks like a logger's prefix.
    counter = re.search(r"\[ *\d+ ?(/ ?\d+|%)\]", text[: len(text) - len(message)])
    message = INCIDENTAL.sub("", message)
    if IDLING.search(message):
        message = NUMBER.sub(r"\1", message)
    return f"{re.sub(r'pid=[0-9]+', '', speaker)}{counter[0] if counter else ''}{message.rstrip('. ')}"


class Progress:
    """When a log last said something that it had not said before."""

    def __init__(self, log: Path) -> None:
        self.log, self.size, self.at = log, 0, time.monotonic()
        self.said: set[int] = set()

    def update(self) -> None:
        size = self.log.stat().st_size
        if size == self.size:
            return
        gists = {hash(each) for each in map(gist, last_lines(self.log, READ_BYTES, self.size)) if each is not None}
        self.size = size
        if gists - self.said:
            self.at = time.monotonic()
            self.said = gists | self.said if len(self.said) < MOST_REMEMBERED else gists
