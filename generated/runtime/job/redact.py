"""Blots the values of secrets out of the run folder, in case a process printed its environment.

usage: redact.py [check], where `check` only warns of values that cannot be blotted everywhere.
"""

from __future__ import annotations

import json
import mmap
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from job.outcomes import LOGS, OUTCOMES, reported

# Blotting out a shorter value, such as "1", would make logs unreadable.
SHORTEST = 8
DATA_SUFFIXES = (".json", ".jsonl", ".csv")
# The fields of a status or an outcome that can quote a process.
FREE_TEXT = ("cause", "why")


def named_values() -> dict[str, bytes]:
    return {name: os.environb.get(name.encode(), b"") for name in os.environ["BENCHSMITH_SECRETS"].split()}


def secrets() -> list[bytes]:
    """The longest first, since one may hold another."""
    return sorted((value for value in named_values().values() if len(value) >= SHORTEST), key=len, reverse=True)


def without_secrets(text: bytes) -> bytes:
    for secret in secrets():
        text = text.replace(secret, b"***")
    return text


def with_clean_text(data: Any, key: str = "") -> Any:
    """Keys, names and paths are left alone, since programs read them."""
    if isinstance(data, dict):
        return {name: with_clean_text(value, name) for name, value in data.items()}
    if isinstance(data, list):
        return [with_clean_text(each, key) for each in data]
    if isinstance(data, str) and key in FREE_TEXT:
        return without_secrets(data.encode(errors="replace")).decode(errors="replace")
    return data


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def inputs() -> list[Path]:
    return [Path("plan.json"), *files_in(Path("files"))]


def results() -> set[Path]:
    """Each point's file, the data in the same folder of logs/, and the power samples."""
    named = [Path(str(outcome["file"])) for outcome in reported() if outcome.get("file")]
    folders = {"power", *(path.parts[0] for path in named if path.parts and not path.is_absolute())}
    data = (path for folder in folders for path in files_in(LOGS / folder) if path.suffix in DATA_SUFFIXES)
    return {*data, *(LOGS / path for path in named if (LOGS / path).is_file())}


def places_of(secret: bytes, path: Path) -> Iterator[int]:
    """Mapped, since logs can be large."""
    if not path.stat().st_size or not os.access(path, os.R_OK):
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        at = content.find(secret, 0)
        while at >= 0:
            yield at
            at = content.find(secret, at + len(secret))


def blot(path: Path) -> None:
    """In place and at the same length."""
    with path.open("r+b") as file:
        for secret in secrets():
            for at in places_of(secret, path):
                os.pwrite(file.fileno(), b"*" * len(secret), at)


def clean_outcome(line: bytes) -> bytes:
    try:
        outcome = json.loads(line)
    except ValueError:
        return without_secrets(line)
    clean = with_clean_text(outcome)
    return line if clean == outcome else json.dumps(clean).encode() + b"\n"


def warn_of_values_in(paths: Iterable[Path]) -> None:
    for name, value in named_values().items():
        holders = (path for path in paths if next(places_of(value, path), None) is not None)
        if len(value) >= SHORTEST and (path := next(holders, None)):
            print(f"Warning: The value of {name} is also in {path}, which is never blotted. Check it before sharing.")


def check() -> None:
    for name, value in named_values().items():
        if 0 < len(value) < SHORTEST:
            print(f"Warning: The value of {name} is under {SHORTEST} characters, so it will not be blotted out.")
    warn_of_values_in(inputs())


def redact() -> None:
    measured = results()
    kept = {*inputs(), *measured, OUTCOMES, Path("status.json"), Path(".status.json")}
    for path in files_in(Path()):
        if path not in kept and os.access(path, os.W_OK):
            blot(path)
    lines = OUTCOMES.read_bytes().splitlines(keepends=True)
    if (clean := [clean_outcome(line) for line in lines]) != lines:
        OUTCOMES.write_bytes(b"".join(clean))
    warn_of_values_in(sorted(measured))


if __name__ == "__main__":
    if sys.argv[1:] == ["check"]:
        check()
    elif secrets():
        redact()
