"""Exits 0 once the workers' counters show a request, and 1 if they show none for the whole idle time.

usage: in_use.py IDLE_SECONDS URL[,URL]...
"""

from __future__ import annotations

import sys
import time
from urllib.parse import urlsplit

from counters import Server, read_all

LONGEST_PAUSE = 5


def sees_use(idle_seconds: int, servers: list[Server]) -> bool:
    read_all(servers)
    # The first reading hides any earlier request, so the time counts from it. The last one begins after the time is up.
    left = float(idle_seconds)
    deadline = time.monotonic() + left
    while left > 0:
        time.sleep(min(idle_seconds / 10, LONGEST_PAUSE))
        left = deadline - time.monotonic()
        read_all(servers)
        if any(server.has_worked() or server.readings[-1].get("HELD") for server in servers):
            return True
    return False


def main(idle_seconds: str, urls: str) -> int:
    servers = [Server(url, urlsplit(url).netloc) for url in urls.split(",")]
    return 0 if sees_use(int(idle_seconds), servers) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
