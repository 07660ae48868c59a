"""A role's private copy of its caches on one node: what it began with, what has been written since, and when."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import stat
import threading
import time
from contextlib import suppress
from fnmatch import translate
from pathlib import Path
from zipfile import BadZipFile

from compile_cache.store import Store

# Locks, logs, bytecode and unfinished files. One that was restored could hold up a later job for ever.
NOT_COMPILED = r"(.*/)?(\.?locks?|lock_[^/]*|[^/]*\.(lock|log|tmp)|\.?te?mp([._-][^/]*)?|\.nfs[^/]*|__pycache__)$"
# Tools need these back, but also write them when they only look something up.
BOOKKEEPING = re.compile(r"(.*/)?(index|\.ninja_log|\.ninja_deps|[^/]*usage[^/]*)$")
QUIET_SECONDS = 0.5
MAX_ARCHIVES = 32
# Every model and layout adds files, and each job unpacks them all while it holds GPUs.
MAX_BYTES = 20 << 30
Version = tuple[int, int, int]


def digest(file: Path) -> bytes:
    hashed = hashlib.sha256()
    with file.open("rb") as content:
        while block := content.read(1 << 20):
            hashed.update(block)
    return hashed.digest()


class WorkingCopy:
    def __init__(self, folder: Path, store: Store, ignored: list[str]) -> None:
        self.folder, self.store = folder, store
        self.ignored = re.compile("|".join([NOT_COMPILED, *map(translate, ignored)]))
        self.versions: dict[str, Version] = {}
        self.digests: dict[str, bytes] = {}
        # When each file last got new content, by this node's clock.
        self.written: dict[str, float] = {}
        self.unpublished: set[str] = set()
        # The archives whose files are all here.
        self.held: set[Path] = set()
        self.scanning, self.publishing = threading.Lock(), threading.Lock()

    def listing(self) -> dict[str, Version]:
        """Links are left out: they lead to what the image has prebuilt."""
        found, folders = {}, [""]
        while folders:
            parent = folders.pop()
            with suppress(FileNotFoundError), os.scandir(self.folder / parent) as entries:
                for entry in entries:
                    name = parent + entry.name
                    if self.ignored.match(name):
                        continue
                    with suppress(FileNotFoundError):
                        facts = entry.stat(follow_symlinks=False)
                        if stat.S_ISDIR(facts.st_mode):
                            folders.append(f"{name}/")
                        elif stat.S_ISREG(facts.st_mode):
                            found[name] = (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
        return found

    def restore(self) -> str:
        """Gives the reason if it has to start cold though something was published."""
        cause = ""
        # Another job may be replacing many archives with one.
        for _ in range(2):
            archives: list[Path] = []
            self.folder.mkdir()
            try:
                archives = self.store.archives()
                if self.store.unpacked_bytes(archives) > MAX_BYTES:
                    self.store.remove(archives)
                    return f"{self.store.folder} had grown past {MAX_BYTES >> 30} GiB, and has been emptied"
                self.store.extract(archives, self.folder)
            except (BadZipFile, EOFError, ValueError) as damage:
                # Later archives leave out what earlier ones hold, so none is any good alone.
                self.store.remove(archives)
                cause = f"an archive in {self.store.folder} is damaged ({damage})"
            except OSError as error:
                cause = str(error)
            else:
                self.held = set(archives)
                self.scan()
                self.written, self.unpublished = {}, set()
                return "" if archives else cause
            shutil.rmtree(self.folder)
        self.folder.mkdir()
        return cause

    def scan(self) -> dict[str, float]:
        """When each file was compiled. One that was only touched, or written again as it was, does not count."""
        with self.scanning:
            before, self.versions = self.versions, self.listing()
            for name, version in self.versions.items():
                if before.get(name) == version:
                    continue
                try:
                    content = digest(self.folder / name)
                except OSError:
                    content = repr(version).encode()
                if self.digests.get(name) != content:
                    self.digests[name], self.written[name] = content, version[2] / 1e9
                    self.unpublished.add(name)
            return {name: when for name, when in self.written.items() if not BOOKKEEPING.match(name)}

    def settle(self) -> bool:
        """A compiler may be in the middle of a file."""
        for _ in range(20):
            self.scan()
            wait = QUIET_SECONDS - (time.time() - max(self.written.values(), default=0))
            if wait <= 0:
                return True
            time.sleep(min(wait, QUIET_SECONDS))
        return False

    def publish(self) -> None:
        """Adds what no other job or node has published in the meantime."""
        with self.publishing:
            if not self.settle():
                return
            versions, archives = self.versions, set(self.store.archives())
            others: set[str] = set()
            for archive in archives - self.held:
                with suppress(FileNotFoundError, BadZipFile):
                    others.update(self.store.names_in(archive))
            # The store was emptied and not just folded. An index among the new files could name some that are gone.
            if self.held and self.held.isdisjoint(archives) and others.isdisjoint(versions):
                return
            self.unpublished -= others
            fresh = self.unpublished & set(versions)
            if all(map(BOOKKEEPING.match, fresh)):
                return
            merges = len(self.held) >= MAX_ARCHIVES and self.held <= archives
            names = sorted(versions if merges else fresh)
            if added := self.store.add(self.folder, names, lambda: self.listing() == versions):
                self.unpublished -= fresh
                if merges:
                    self.store.remove(self.held)
                    self.held = set()
                self.held.add(added)
