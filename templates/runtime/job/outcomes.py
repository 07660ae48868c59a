"""Matches what the clients reported in logs/outcomes.jsonl with the points that the plan requests."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

Point = dict[str, Any]
LOGS = Path("logs")
OUTCOMES = LOGS / "outcomes.jsonl"
# What is left of the shortest secret that is blotted.
BLOT = b"*" * 8


def identity(point: Point) -> Point:
    return {key: point[key] for key in ("stage", "suite", "part", "conc") if point.get(key) is not None}


def describe(point: Point) -> str:
    part = f" ({point['part']})" if point.get("part") else ""
    return f"{point.get('suite') or point.get('stage')}{part} at concurrency {point.get('conc')}"


def search_record(stage: Point) -> Point:
    try:
        return dict(json.loads((LOGS / stage.get("part", "") / "search.json").read_bytes()))
    except (OSError, ValueError):
        return {"next": stage["search"]["from"], "probes": [], "tiers": []}


def concurrencies(stage: Point) -> list[int]:
    """A search has asked for its probes so far, and for the next until it ends."""
    if "search" not in stage:
        return list(stage["conc"])
    record = search_record(stage)
    own = [each for each in record["probes"] if not each.get("earlier") and each["figures"]["throughput"] is not None]
    return [each["conc"] for each in own] + ([record["next"]] if record["next"] else [])


def stages() -> list[Point]:
    (allocation,) = json.loads(Path("plan.json").read_bytes())["allocations"]
    return list(allocation["stages"])


def answers() -> list[str]:
    """What the job's searches found."""
    records = [search_record(stage) for stage in stages() if "search" in stage]
    return [tier["why"] for record in records for tier in record["tiers"] if "why" in tier]


def requested() -> list[Point]:
    """A custom stage reports nothing: its exit code is its verdict."""
    return [
        identity({**stage, "stage": stage["kind"], "conc": conc})
        for stage in stages()
        if stage["kind"] != "custom"
        for conc in concurrencies(stage)
    ]


def reported() -> list[Point]:
    outcomes = []
    for line in OUTCOMES.read_bytes().splitlines():
        try:
            outcomes.append(dict(json.loads(line)))
        except (ValueError, TypeError):
            continue  # Still being written. If it never is, its point is missing.
    return outcomes


def final_hash(outcome: Point) -> str:
    """The client's hash, unless the job has blotted a secret out of the file since."""
    with suppress(OSError, KeyError):
        content = (LOGS / str(outcome.get("hashed") or outcome["file"])).read_bytes()
        if BLOT in content:
            return hashlib.sha256(content.replace(b"\r", b"")).hexdigest()
    return str(outcome["sha256"])


def match(absent: str) -> tuple[list[Point], list[Point]]:
    """Each requested point with its status (`absent` if it has none yet), and the outcomes that nothing asked for."""
    # A probe that overloaded the servers is part of a search's answer, but no point.
    points, spare = requested(), [each for each in reported() if each.get("status") != "overloaded"]
    for point in points:
        outcome = next((each for each in spare if identity(each) == identity(point)), None)
        if outcome is None:
            point["status"] = absent
            continue
        spare.remove(outcome)
        point["status"] = "passed" if outcome.get("status") == "passed" else "failed"
        point.update({key: str(outcome[key]) for key in ("cause", "file", "sha256") if outcome.get(key)})
        if "sha256" in point and absent == "missing":
            point["sha256"] = final_hash(outcome)
        if isinstance(outcome.get("seconds"), (int, float)):
            point["seconds"] = outcome["seconds"]
        point.update({key: outcome[key] for key in ("proof", "remeasured") if isinstance(outcome.get(key), dict)})
        if point["status"] == "passed" and "file" in point and not (LOGS / point["file"]).exists():
            point.update(status=absent, cause=f"its result file {point.pop('file')} is absent")
    return points, spare
