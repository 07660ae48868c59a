"""Blots the values of secrets out of the run folder, in case a process printed its environment."""

from __future__ import annotations

import mmap
import os
from pathlib import Path

# Blotting out a shorter value, such as "1", would corrupt results.
SHORTEST = 8


def secrets() -> list[bytes]:
    values = (os.environb.get(name, b"") for name in os.environb[b"BENCHSMITH_SECRETS"].split())
    return [value for value in values if len(value) >= SHORTEST]


def without_secrets(text: bytes) -> bytes:
    for secret in secrets():
        text = text.replace(secret, b"***")
    return text


def blot(path: Path) -> None:
    """In place and at the same length, since logs can be large."""
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for secret in secrets():
            at = content.find(secret, 0)
            while at >= 0:
                os.pwrite(file.fileno(), b"*" * len(secret), at)
                at = content.find(secret, at + len(secret))


def main() -> None:
    for path in Path().rglob("*") if secrets() else []:
        if path.is_file() and not path.is_symlink() and path.stat().st_size and os.access(path, os.W_OK):
            blot(path)


if __name__ == "__main__":
    main()
