"""The power folder of a job: begins it, awaits the first samples, and at the end judges it if power is required."""

from __future__ import annotations

import argparse
import json
import sys
import time

from job.outcomes import LOGS, OUTCOMES, Point, reported, stages
from job.power_gate import problem_with, sample_times

FOLDER = LOGS / "power"
MANIFEST = FOLDER / "manifest.json"


def begin(interval_ms: int, required: bool, gpus: list[list[str]]) -> None:
    devices = [
        {"hostname": host, "gpu_index": int(index), "assignments": [{"worker_role": role}]}
        for host, role, indices in gpus
        for index in indices.split(",")
    ]
    manifest = {
        "schema_version": 1,
        "producer": "benchsmith.smi-sampler",
        "sample_interval_seconds": interval_ms / 1000,
        "required": required,
        "expected_devices": devices,
    }
    MANIFEST.write_text(json.dumps(manifest) + "\n")
    (FOLDER / "samples.csv").write_text("timestamp_unix,hostname,gpu_index,power_w\n")


def await_samples(seconds: float) -> list[str]:
    """Waits for every GPU to be read once more, and returns those that were not."""
    now = time.time()
    while True:
        silent = [gpu for gpu, times in sample_times(FOLDER).items() if not times or times[-1] < now]
        if not silent or time.time() > now + seconds:
            return [f"GPU {index} of {host}" for host, index in silent]
        time.sleep(0.1)


def window_of(point: Point) -> tuple[float, float] | None:
    try:
        result = json.loads((LOGS / point["file"]).read_bytes())
        return float(result["benchmark_start_time_unix"]), float(result["benchmark_end_time_unix"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def judge() -> None:
    """Where power is required, a point without it has failed, and a resumed job runs it again."""
    if not json.loads(MANIFEST.read_bytes())["required"]:
        return
    times, outcomes = sample_times(FOLDER), reported()
    profiles = [stage["part"] for stage in stages() if "profile" in stage]
    for outcome in outcomes:
        if outcome.get("stage") == "eval" or outcome.get("part") in profiles or outcome.get("status") != "passed":
            continue
        window = window_of(outcome)
        if problem := problem_with(times, *window) if window else "the result has no measured window":
            outcome.update(status="failed", cause=f"Power is required, but {problem}.")
    private = OUTCOMES.with_suffix(".part")
    private.write_text("".join(f"{json.dumps(outcome)}\n" for outcome in outcomes))
    private.replace(OUTCOMES)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("event", choices=["begin", "await", "end", "judge"])
    parser.add_argument("interval_ms", type=int, nargs="?")
    parser.add_argument("--required", action="store_true")
    parser.add_argument("--gpus", nargs=3, action="append", default=[], metavar=("HOST", "ROLE", "INDICES"))
    args = parser.parse_args()
    if args.event == "begin":
        begin(args.interval_ms, args.required, args.gpus)
    elif args.event == "end":
        # The last window is bracketed only by a sample that comes after it.
        await_samples(5)
        judge()
    elif args.event == "judge":
        judge()
    elif silent := await_samples(30):
        sys.exit(f"Power is required, and {', '.join(silent)} gave none. See logs/power_*.out.")


if __name__ == "__main__":
    main()
