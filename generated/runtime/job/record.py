"""Keeps status.json, in the run folder that is the working directory."""

from __future__ import annotations

import argparse
import hashlib
import json
import math
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

from job.memory import logged_memory
from job.outcomes import answers, describe, match
from job.redact import with_clean_text, without_secrets

VERSION = 1
STATUS = Path("status.json")
GRANTED = Path("logs/.scratch/granted.json")
COMPILE_CACHE = Path("logs/.scratch/compile-cache.json")
# Only a job that prepares others has it.
UNREADY = Path("logs/unready")
HOLD_EVENTS = ("hold", "idle", "busy", "released")
# Slurm signals a job this long before its time limit, or up to a minute earlier.
WARNING_SECONDS = 30
Status = dict[str, Any]


def now() -> float:
    return round(time.time(), 3)


def copy_plan(name: str, source: str) -> None:
    try:
        plan = json.loads(Path(source).read_bytes())
        (allocation,) = (each for each in plan["allocations"] if each["name"] == name)
    except (OSError, ValueError, KeyError):
        sys.exit(f"{source} does not describe {name}. Run `npm run generate`, and submit the job again.")
    Path("plan.json").write_text(json.dumps({**plan, "allocations": [allocation]}) + "\n")


def seconds_in(limit: str) -> int:
    """Slurm shows [DAYS-]HH:MM:SS."""
    parts = reversed(limit.replace("-", ":").split(":"))
    return sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))


def begin(job_id: str, name: str, plan: str, partitions: str, limit: str, *nodes: str) -> Status:
    copy_plan(name, plan)
    files = sorted(path for path in Path("files").rglob("*") if path.is_file())
    return {
        "version": VERSION,
        "jobId": job_id,
        "name": name,
        "state": "running",
        "startedAt": now(),
        "nodes": nodes,
        "partitions": partitions.split(),
        **({"timeLimitSeconds": seconds_in(limit)} if limit else {}),
        "phases": [{"name": "start", "startedAt": now()}],
        "points": [],
        "files": {str(path.relative_to("files")): hashlib.sha256(path.read_bytes()).hexdigest() for path in files},
    }


def recorded_value(name: str) -> str:
    """A proxy's or an index's address may hold a password or a token."""
    value = without_secrets(os.environb[name.encode()]).decode(errors="replace")
    return re.sub(r"(?<=://)[^/\s]+@|^[^/\s:]+:[^/\s]+@", "***@", value)


def end_phase(status: Status) -> None:
    phase = status["phases"][-1]
    phase["seconds"] = round(now() - phase["startedAt"], 3)


def begin_phase(status: Status, name: str) -> None:
    end_phase(status)
    status["phases"].append({"name": name, "startedAt": now()})


def note_hold(status: Status, event: str, words: list[str]) -> None:
    if event == "hold":
        begin_phase(status, "hold")
        endpoint, seconds, idle_seconds = words
        limit = status["startedAt"] + status.get("timeLimitSeconds", math.inf) - WARNING_SECONDS
        status["hold"] = {"endpoint": endpoint, "until": min(now() + int(seconds), limit)}
        status["hold"]["idleSeconds"] = int(idle_seconds)
    hold = {key: status["hold"][key] for key in ("endpoint", "until", "idleSeconds")}
    if event == "busy":
        hold["run"] = words[0]
    elif event == "released":
        hold["released"] = words[0]
    else:
        hold["idleSince"] = now()
    status["hold"] = hold


def add_failure(status: Status, args: argparse.Namespace) -> None:
    failure = {key: getattr(args, key) for key in ("cause", "fault", "process", "role", "node", "exitCode", "log")}
    failure["phase"] = status["phases"][-1]["name"]
    # A client's exit code says less than what it reported of the point.
    if args.role == "client":
        causes = [f"{describe(point)}: {point['cause']}" for point in status["points"] if "cause" in point]
        failure["cause"] += f" ({causes[0]})" if causes else ""
    status["failure"] = {key: value for key, value in failure.items() if value not in (None, "")}


def summary(status: Status) -> str:
    passed = sum(point["status"] == "passed" for point in status["points"])
    count = f"{passed} of {len(status['points'])} points passed."
    if "hold" in status and not status["points"]:
        count = "The servers are no longer held."
    elif UNREADY.is_dir():
        count = "The preparation is over."
    lines = [f"{status['state'].upper()}: {count}"]
    lines += answers()
    if failure := status.get("failure"):
        lines.append(failure["cause"])
        if failure["fault"] == "node" and "node" in failure:
            remedy = f"add exclude: '{failure['node']}' to the cluster's Slurm directives"
            lines.append(f"The node is at fault, not the benchmark. To keep jobs off it, {remedy}.")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("event", choices=["begin", "phase", "model", "points", "end", *HOLD_EVENTS])
    parser.add_argument("words", nargs="*")
    for option in ("--cause", "--process", "--role", "--node", "--log"):
        parser.add_argument(option)
    parser.add_argument("--fault", default="benchmark")
    parser.add_argument("--exit-code", dest="exitCode", type=int)
    parser.add_argument("--passed", action="append", default=[])
    parser.add_argument("--withheld", default="")
    args = parser.parse_args()

    status = begin(*args.words) if args.event == "begin" else json.loads(STATUS.read_bytes())
    if args.event == "begin":
        passed = {name: recorded_value(name) for name in sorted(args.passed)}
        status["variables"] = {"passed": passed, "withheld": sorted(args.withheld.split())}
    if GRANTED.is_file():
        status["granted"] = json.loads(GRANTED.read_bytes())
    if COMPILE_CACHE.is_file():
        status["compileCache"] = json.loads(COMPILE_CACHE.read_bytes())
    status["points"], _ = match("missing" if args.event == "end" else "pending")
    if args.cause is not None:
        add_failure(status, args)
    if args.event == "model":
        status["modelCommit"] = args.words[0]
    if args.event == "phase":
        begin_phase(status, args.words[0])
        if args.words[0] == "verdict" and UNREADY.is_dir():
            status["unready"] = {
                file.name: " ".join(file.read_text(errors="replace").split()) for file in UNREADY.iterdir()
            }
    if args.event in HOLD_EVENTS:
        note_hold(status, args.event, args.words)
    if args.event == "end":
        end_phase(status)
        status.update(state=args.words[0], endedAt=now())
        if memory := logged_memory():
            status["memory"] = memory
    private = STATUS.with_name(".status.json")
    private.write_text(json.dumps(with_clean_text(status), indent=2) + "\n")
    private.replace(STATUS)
    if args.event == "end":
        print(summary(status))


if __name__ == "__main__":
    main()
