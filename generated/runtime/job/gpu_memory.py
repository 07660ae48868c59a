"""Finds GPUs whose memory another process still holds. A tool that is missing, fails or hangs finds none."""

from __future__ import annotations

import json
import os
import platform
import re
import subprocess
import time
from collections import defaultdict
from contextlib import suppress

from job.power_sampler import hip_ids, numbers_in

# An idle GPU's driver and monitors hold a few hundred.
MOST_MIB = 2048
# The last job's processes may still be exiting.
GRACE_SECONDS = 15
TOOL_SECONDS = 20
# By GPU: the MiB in use, and the processes on it.
Usage = dict[int, tuple[float, list[str]]]


def ask(*command: str) -> str:
    try:
        tool = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    except OSError:
        return ""
    try:
        return tool.communicate(timeout=TOOL_SECONDS)[0].decode(errors="replace")
    except subprocess.TimeoutExpired:
        # Not waited for: one that is stuck in the driver cannot die.
        tool.kill()
        return ""


def nvidia_rows(query: str) -> list[list[str]]:
    rows = [line.split(", ", 2) for line in ask("nvidia-smi", query, "--format=csv,noheader,nounits").splitlines()]
    return [row for row in rows if len(row) == 3]


def without_file_cache(used: dict[str, int]) -> dict[str, int]:
    """Beside a Grace CPU, the kernel caches files in GPU memory, and that counts as used. So processes are added up."""
    own: dict[str, int] = defaultdict(int)
    for uuid, _, mib in nvidia_rows("--query-compute-apps=gpu_uuid,pid,used_memory"):
        own[uuid] += int(mib) if mib.isdigit() else used.get(uuid, 0)
    return {uuid: min(mib, own[uuid]) for uuid, mib in used.items()}


def nvidia_usage() -> Usage:
    rows = [row for row in nvidia_rows("--query-gpu=index,uuid,memory.used") if row[0].isdigit() and row[2].isdigit()]
    used = {uuid: int(mib) for _, uuid, mib in rows if int(mib) > MOST_MIB}
    if used and platform.machine() == "aarch64":
        used = without_file_cache(used)
    full = {int(gpu): uuid for gpu, uuid, _ in rows if used.get(uuid, 0) > MOST_MIB}
    holders = defaultdict(list)
    for uuid, pid, name in nvidia_rows("--query-compute-apps=gpu_uuid,pid,process_name") if full else []:
        holders[uuid].append(f"{name} (pid {pid})")
    return {gpu: (used[uuid], holders[uuid]) for gpu, uuid in full.items()}


def amd_holders(output: str) -> dict[int, list[str]]:
    """Notices may come before the JSON, and an idle GPU has a sentence in place of a process."""
    holders = defaultdict(list)
    start = re.search(r"^(\[\s*)?\{", output, re.MULTILINE)
    with suppress(ValueError, LookupError, TypeError):
        found = json.JSONDecoder().raw_decode(output, start.start() if start else 0)[0]
        for gpu in found["gpu_data"] if isinstance(found, dict) else found:
            for info in (each["process_info"] for each in gpu["process_list"]):
                if isinstance(info, dict):
                    holders[int(gpu["gpu"])].append(f"{info['name']} (pid {info['pid']})")
    return holders


def amd_usage() -> Usage:
    used = numbers_in(ask("amd-smi", "metric", "--mem-usage", "--csv"), "gpu", "used_vram")
    full = {gpu: mib for gpu, mib in used.items() if mib > MOST_MIB}
    if not full:
        return {}
    # Workers are placed by HIP's numbers, which are not amd-smi's.
    numbering, holders = (
        hip_ids(ask("amd-smi", "list", "-e", "--csv")),
        amd_holders(ask("amd-smi", "process", "--json")),
    )
    return {numbering.get(gpu, gpu): (mib, holders[gpu]) for gpu, mib in full.items()}


VENDORS = {"nvidia": (nvidia_usage, "CUDA_VISIBLE_DEVICES"), "amd": (amd_usage, "ROCR_VISIBLE_DEVICES")}


def describe(gpu: int, mib: float, holders: list[str]) -> str:
    named = " ".join(" and ".join(holders[:3]).split()) or "a process that the driver does not name"
    return f"GPU {gpu} has {mib:.0f} MiB held by {named}"


def check_idle(gpus: str) -> str | None:
    """`gpus` reads VENDOR:INDEX,INDEX, counted among those that Slurm has given the job."""
    vendor, _, indexes = gpus.partition(":")
    usage, mask = VENDORS[vendor]
    own = [int(index) for index in indexes.split(",")]
    granted = os.environ.get(mask, "").split(",")
    # Slices of a GPU are granted by UUID, and the rest of its memory is other jobs'.
    if granted[0].startswith(("GPU-", "MIG-")):
        return None
    if all(each.isdigit() for each in granted):
        own = [int(granted[index]) for index in own if index < len(granted)]
    deadline = time.monotonic() + GRACE_SECONDS
    # A tool's output may change in any release.
    with suppress(ValueError, LookupError):
        while held := [describe(gpu, *use) for gpu, use in sorted(usage().items()) if gpu in own]:
            if time.monotonic() > deadline:
                return "; ".join(held)
            time.sleep(1)
    return None
