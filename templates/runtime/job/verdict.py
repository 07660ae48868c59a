"""Passes only if the points that passed are exactly the points requested."""

from __future__ import annotations

import sys
import time

from job.outcomes import describe, match

# What a client wrote on another node can take a while to show through NFS.
LATE_SECONDS = 10


def main() -> None:
    deadline = time.monotonic() + LATE_SECONDS
    points, spare = match("missing")
    while any(point["status"] == "missing" for point in points) and time.monotonic() < deadline:
        time.sleep(0.25)
        points, spare = match("missing")
    problems = [
        f"{describe(point)}: {point.get('cause', point['status'])}" for point in points if point["status"] != "passed"
    ]
    problems += [f"{describe(outcome)} was reported but not requested" for outcome in spare]
    if problems:
        sys.exit("; ".join(problems))


if __name__ == "__main__":
    main()
