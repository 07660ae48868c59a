"""Prints a CSV row for each of this node's GPUs at every interval. power_sampler.py TOOL INTERVAL_MS"""

from __future__ import annotations

import csv
import os
import re
import subprocess
import sys
import time
from contextlib import suppress

# Each tool's command, and its columns for the GPU's index and its watts.
TOOLS = {
    "nvidia-smi": (["--query-gpu=index,power.draw", "--format=csv"], "index", "power.draw [W]"),
    "amd-smi": (["metric", "--power", "--csv"], "gpu", "socket_power"),
}


def numbers_in(output: str, index: str, column: str) -> dict[int, float]:
    """One column by GPU. A GPU that gives no number, such as `[N/A]`, is left out."""
    # amd-smi may print notices before its header.
    table = [line for line in output.splitlines() if "," in line]
    start = next((at for at, line in enumerate(table) if column in line), len(table))
    rows = csv.DictReader(table[start:], skipinitialspace=True, restval="")
    found = {row[index]: re.match(r"\d+(\.\d+)?", row[column]) for row in rows}
    return {int(gpu): float(number[0]) for gpu, number in found.items() if number and gpu.isdigit()}


def readings(tool: str, output: str) -> dict[int, float]:
    _, index, watts = TOOLS[tool]
    return numbers_in(output, index, watts)


def hip_ids(listing: str) -> dict[int, int]:
    return {gpu: int(number) for gpu, number in numbers_in(listing, "gpu", "hip_id").items()}


def amd_numbering(host: str) -> dict[int, int]:
    """amd-smi numbers GPUs in another order than ROCR_VISIBLE_DEVICES, which places the workers."""
    listing = ""
    with suppress(OSError, subprocess.TimeoutExpired):
        listing = subprocess.run(["amd-smi", "list", "-e", "--csv"], capture_output=True, text=True, timeout=30).stdout
    if not (numbering := hip_ids(listing)):
        print(
            f"benchsmith: Warning: amd-smi lists no HIP ids on {host},",
            "so a worker on part of the node may be charged for other GPUs.",
            file=sys.stderr,
        )
    return numbering


def main(tool: str, interval_ms: str) -> None:
    host, complaint = os.environ["SLURMD_NODENAME"], ""
    numbering = amd_numbering(host) if tool == "amd-smi" else {}
    while True:
        started = time.monotonic()
        try:
            output = subprocess.run([tool, *TOOLS[tool][0]], capture_output=True, text=True, timeout=30)
            found, trouble = readings(tool, output.stdout), output.stderr or output.stdout
        except (OSError, KeyError, subprocess.TimeoutExpired) as error:
            found, trouble = {}, str(error)
        if numbering:
            found = {numbering[gpu]: watts for gpu, watts in found.items() if gpu in numbering}
        now = time.time()
        sys.stdout.write("".join(f"{now:.3f},{host},{gpu},{watts}\n" for gpu, watts in found.items()))
        sys.stdout.flush()
        if not found and trouble != complaint:
            complaint = trouble
            print(f"benchsmith: Warning: {tool} gave no power on {host}: {trouble.strip()}", file=sys.stderr)
        time.sleep(max(int(interval_ms) / 1000 - (time.monotonic() - started), 0))


if __name__ == "__main__":
    main(*sys.argv[1:])
