"""Compiles as Triton does: into the folder that its variable names, with an index that holds the whole path."""

import os
import time
from pathlib import Path

from stand_in import record

CACHE = os.environ.get("TRITON_CACHE_DIR")


def need(kernel, seconds):
    folder = Path(CACHE or "/nowhere", kernel)
    index, binary = folder / "__grp__kernel.json", folder / "kernel.cubin"
    if index.exists() and index.read_text() == str(binary) and binary.read_bytes() == b"\0" + kernel.encode():
        return
    record("compile", kernel=kernel)
    time.sleep(seconds)
    if CACHE:
        folder.mkdir(parents=True, exist_ok=True)
        binary.write_bytes(b"\0" + kernel.encode())
        index.write_text(str(binary))


def leave_traces():
    """What a cache gains though nothing is compiled."""
    for name in ("jit.log", "kernel.lock", "usage_stats.json") if CACHE else ():
        Path(CACHE, name).write_text(str(time.time()))
