"""Prints a CSV row for each of this node's GPUs at every interval. power_sampler.py TOOL INTERVAL_MS"""

from __future__ import annotations

import csv
import os
import re
import subprocess
import sys
import time

# Each tool's command, and its columns for the GPU's index and its watts.
TOOLS = {
    "nvidia-smi": (["--query-gpu=index,power.draw", "--format=csv"], "index", "power.draw [W]"),
    "amd-smi": (["metric", "--power", "--csv"], "gpu", "socket_power"),
}


def readings(tool: str, output: str) -> dict[int, float]:
    """A GPU that gives no number, such as `[N/A]`, is left out."""
    _, index, watts = TOOLS[tool]
    # amd-smi may print notices before its header.
    table = [line for line in output.splitlines() if "," in line]
    start = next((at for at, line in enumerate(table) if watts in line), len(table))
    rows = csv.DictReader(table[start:], skipinitialspace=True, restval="")
    found = {row[index]: re.match(r"\d+(\.\d+)?", row[watts]) for row in rows}
    return {int(gpu): float(number[0]) for gpu, number in found.items() if number and gpu.isdigit()}


def main(tool: str, interval_ms: str) -> None:
    host, complaint = os.environ["SLURMD_NODENAME"], ""
    while True:
        started = time.monotonic()
        try:
            output = subprocess.run([tool, *TOOLS[tool][0]], capture_output=True, text=True, timeout=30)
            found, trouble = readings(tool, output.stdout), output.stderr or output.stdout
        except (OSError, KeyError, subprocess.TimeoutExpired) as error:
            found, trouble = {}, str(error)
        now = time.time()
        sys.stdout.write("".join(f"{now:.3f},{host},{gpu},{watts}\n" for gpu, watts in found.items()))
        sys.stdout.flush()
        if not found and trouble != complaint:
            complaint = trouble
            print(f"benchsmith: Warning: {tool} gave no power on {host}: {trouble.strip()}", file=sys.stderr)
        time.sleep(max(int(interval_ms) / 1000 - (time.monotonic() - started), 0))


if __name__ == "__main__":
    main(*sys.argv[1:])
