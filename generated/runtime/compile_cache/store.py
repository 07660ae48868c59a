"""What jobs have published for one image and GPU: a shared folder of archives, each whole and never changed."""

from __future__ import annotations

import os
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from shutil import copyfileobj
from zipfile import ZipFile, ZipInfo

ABANDONED_SECONDS = 3600
# Indexes that name other files by their whole path are small.
MAX_INDEX_BYTES = 1 << 22


def relocate(file: Path, old: bytes, new: bytes) -> None:
    """An index must not lead into the folder that it was written in, which may be another job's by now."""
    if old != new and file.stat().st_size <= MAX_INDEX_BYTES:
        content = file.read_bytes()
        if old in content and b"\0" not in content:
            file.write_bytes(content.replace(old, new))


class Store:
    def __init__(self, folder: Path, seen_at: str) -> None:
        """`seen_at` is the path by which this node's workers know their copy."""
        self.folder = folder
        self.prefix = os.fsencode(f"{seen_at}/")

    def archives(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder.glob("*.zip"))

    def extract(self, archives: Iterable[Path], target: Path) -> None:
        """The newest version of a file wins."""
        done: set[str] = set()
        for path in sorted(archives, reverse=True):
            with ZipFile(path) as archive:
                for entry in archive.infolist():
                    if entry.filename in done:
                        continue
                    done.add(entry.filename)
                    file = Path(archive.extract(entry, target))
                    relocate(file, archive.comment, self.prefix)
                    file.chmod(entry.external_attr >> 16 & 0o777 | 0o600)
                    # Ninja builds again unless a time is exactly the one that it noted.
                    os.utime(file, ns=(int(entry.comment),) * 2)

    def unpacked_bytes(self, archives: Iterable[Path]) -> int:
        sizes: dict[str, int] = {}
        for path in sorted(archives):
            with ZipFile(path) as archive:
                sizes.update({entry.filename: entry.file_size for entry in archive.infolist()})
        return sum(sizes.values())

    def names_in(self, archive: Path) -> list[str]:
        with ZipFile(archive) as opened:
            return opened.namelist()

    def add(self, source: Path, names: Iterable[str], is_unchanged: Callable[[], bool]) -> Path | None:
        """Publishes the files whole or not at all."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.remove_abandoned()
        newest = max((each.name.partition("-")[0] for each in self.archives()), default="0")
        final = self.folder / f"{int(newest) + 1 if newest.isdigit() else 1:08}-{uuid.uuid4().hex[:12]}.zip"
        private = final.with_suffix(".part")
        try:
            with private.open("wb") as output:
                with ZipFile(output, "w") as archive:
                    archive.comment = self.prefix
                    for name in names:
                        entry = ZipInfo.from_file(source / name, name, strict_timestamps=False)
                        entry.comment = b"%d" % (source / name).stat().st_mtime_ns
                        with (source / name).open("rb") as file, archive.open(entry, "w") as member:
                            copyfileobj(file, member)
                output.flush()
                os.fsync(output.fileno())
            return private.replace(final) if is_unchanged() else None
        finally:
            with suppress(OSError):
                private.unlink()

    def remove(self, archives: Iterable[Path]) -> None:
        for archive in archives:
            with suppress(OSError):
                archive.unlink()

    def remove_abandoned(self) -> None:
        """Left by jobs that were killed outright."""
        for part in self.folder.glob("*.part"):
            with suppress(OSError):
                if time.time() - part.stat().st_mtime > ABANDONED_SECONDS:
                    part.unlink()
