"""Whether power samples cover a measured window, by the rule that `collect` applies. power_gate.py FOLDER START END"""

from __future__ import annotations

import csv
import json
import math
import sys
from contextlib import suppress
from pathlib import Path

LONGEST_GAP_SECONDS = 3
Gpu = tuple[str, int]


def sample_times(folder: Path) -> dict[Gpu, list[float]]:
    """When each expected GPU was read, in order."""
    devices = json.loads((folder / "manifest.json").read_bytes())["expected_devices"]
    times: dict[Gpu, list[float]] = {(device["hostname"], device["gpu_index"]): [] for device in devices}
    with (folder / "samples.csv").open(errors="replace") as file:
        for row in csv.DictReader(file, restval=""):
            with suppress(KeyError, ValueError):
                if 0 <= float(row["power_w"]) < math.inf:
                    times[row["hostname"], int(row["gpu_index"])].append(float(row["timestamp_unix"]))
    return {gpu: sorted(each) for gpu, each in times.items()}


def problem_with(times: dict[Gpu, list[float]], start: float, end: float) -> str | None:
    if end <= start:
        return "the measured window is empty"
    for (host, index), each in times.items():
        gpu = f"GPU {index} of {host}"
        if not each:
            return f"{gpu} has no sample"
        if each[0] > start or each[-1] < end:
            return f"the samples of {gpu} do not bracket the measured window"
        gap = max(each[at] - each[at - 1] for at in range(1, len(each)) if each[at] > start and each[at - 1] < end)
        if gap > LONGEST_GAP_SECONDS:
            return f"the samples of {gpu} have a gap of {gap:.1f} s"
    return None


if __name__ == "__main__":
    sys.exit(problem_with(sample_times(Path(sys.argv[1])), float(sys.argv[2]), float(sys.argv[3])))
