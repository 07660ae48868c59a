"""The files that the ranks of each role write under a profiler."""

from __future__ import annotations

import gzip
import shutil
import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


class Failure(Exception):
    """Why there is no profile, in words for the person who reads the job's status."""


def is_whole(trace: Path) -> bool:
    """A trace is written in place, and a large one takes minutes."""
    try:
        with trace.open("rb") as file:
            if (start := file.read(2)) != b"\x1f\x8b":
                return bool(start)
        with gzip.open(trace) as content:
            while content.read(1 << 24):
                pass
    except (OSError, EOFError, zlib.error):
        return False
    return True


@dataclass(frozen=True)
class Traces:
    # Both by role.
    folders: Mapping[str, Path]
    ranks: Mapping[str, int]

    def clear(self) -> None:
        """A profile that was cancelled may have left some."""
        for folder in self.folders.values():
            folder.mkdir(parents=True, exist_ok=True)
            for file in folder.iterdir():
                file.unlink()

    def of(self, role: str) -> list[Path]:
        return [file for file in self.folders[role].iterdir() if file.suffix in (".gz", ".json")]

    def are_all_there(self) -> bool:
        return all(len(self.of(role)) >= self.ranks[role] for role in self.folders)

    def await_writing(self, appear_seconds: float, write_seconds: float) -> list[str]:
        """The roles that wrote none. A network file system can take a minute to show a new file."""
        began = time.monotonic()
        while not self.are_all_there() and time.monotonic() - began < appear_seconds:
            time.sleep(0.1)
        while cut := next((file for role in self.folders for file in self.of(role) if not is_whole(file)), None):
            if time.monotonic() - began > write_seconds:
                raise Failure(f"The trace {cut} is cut short. See the workers' logs, and check the disk.")
            time.sleep(0.5)
        return [role for role in self.folders if not self.of(role)]

    def move_to(self, target: Path) -> list[str]:
        """An engine's summaries go along with the traces."""
        traces = sorted(f"{role}/{file.name}" for role in self.folders for file in self.of(role))
        for role, folder in self.folders.items():
            for file in list(folder.iterdir()):
                (target / role).mkdir(parents=True, exist_ok=True)
                shutil.move(file, target / role / file.name)
        return traces
