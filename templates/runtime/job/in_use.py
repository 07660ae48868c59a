"""Returns once the workers' counters show a request. usage: in_use.py IDLE_SECONDS URL[,URL]..."""

from __future__ import annotations

import sys
import time
from urllib.parse import urlsplit

from counters import Server, read_all

LONGEST_PAUSE = 5


def main(idle_seconds: str, urls: str) -> None:
    servers = [Server(url, urlsplit(url).netloc) for url in urls.split(",")]
    read_all(servers)
    while not any(server.has_worked() for server in servers):
        time.sleep(min(int(idle_seconds) / 10, LONGEST_PAUSE))
        read_all(servers)
        if any(server.readings[-1].get("HELD") for server in servers):
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
