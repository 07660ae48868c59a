"""fatal_log.py LOG REGEX...: follows a log, and exits on the first line that matches, printing it."""

from __future__ import annotations

import re
import sys
import time

from job.log_text import lines_of, shortened


def main(log: str, *expressions: str) -> None:
    patterns = [re.compile(expression) for expression in expressions]
    line = ""
    with open(log, encoding="utf-8", errors="replace") as file:
        while True:
            line += file.readline()
            if not line.endswith("\n"):
                time.sleep(0.25)
            elif any(pattern.search(line) for pattern in patterns):
                return print(shortened(" ".join(lines_of(line.encode())).strip()))
            else:
                line = ""


if __name__ == "__main__":
    main(*sys.argv[1:])
