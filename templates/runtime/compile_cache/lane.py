"""A folder on the node's own disk that one role of one job compiles into.

Lanes are numbered, and a job takes the first that is free, so that its path is usually that of the job before.
"""

from __future__ import annotations

import fcntl
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

MIN_FREE_BYTES = 1 << 30


def has_room(folder: Path) -> bool:
    return shutil.disk_usage(folder).free >= MIN_FREE_BYTES


def home_of_lanes() -> Path:
    for place in filter(None, ("/tmp", os.environ.get("TMPDIR"), "/var/tmp")):
        with suppress(OSError):
            # Compiled code is loaded from it, so it must be the user's alone.
            home = Path(place).resolve() / f"benchsmith-compile-{os.getuid()}"
            if has_room(home.parent) and not os.statvfs(place).f_flag & os.ST_NOEXEC:
                home.mkdir(mode=0o700, exist_ok=True)
                if home.lstat().st_uid == os.getuid() and not home.lstat().st_mode & 0o022:
                    return home
    raise OSError("none of /tmp, $TMPDIR and /var/tmp has 1 GiB free and lets code run")


class Lane:
    def __init__(self, folder: Path) -> None:
        """Raises BlockingIOError if it is taken. The lock goes with its process, however that ends."""
        self.folder = folder
        self.lock = folder.with_suffix(".lock").open("a+")
        fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def link(self, name: Path) -> None:
        """Gives it the name that the job knows on all nodes. Raises FileExistsError if they share that folder."""
        name.symlink_to(self.folder)
        self.lock.write(str(name))
        self.lock.flush()

    def empty(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def vacate(self) -> None:
        self.lock.seek(0)
        if name := self.lock.read():
            Path(name).unlink(missing_ok=True)
        self.lock.truncate(0)
        self.empty()


def take_lane() -> Lane:
    """Also clears away what killed jobs left in the others."""
    home, taken = home_of_lanes(), None
    for number in count():
        if taken and not (home / f"{number}.lock").exists():
            break
        with suppress(BlockingIOError):
            lane = Lane(home / str(number))
            lane.vacate()
            # What a container's real root wrote cannot be removed.
            if taken is None and not lane.folder.exists():
                taken = lane
    assert taken
    return taken
