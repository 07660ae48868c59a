"""What workers logged of their memory, and what to change when one runs out.

It knows no engine: generation writes each one's patterns to memory.json, beside this file.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

# Start-up comes first, in a log that can grow to hundreds of megabytes.
START_UP_BYTES = 32 * 2**20
# An error's own lines come last, unless other ranks go on logging.
ENDING_BYTES = 256 * 2**10

HOST_KILL = re.compile(r"oom.kill|task \d+: Out Of Memory|\bMemoryError\b|std::bad_alloc")
HOST_ADVICE = (
    "Host memory ran out, not the GPU's. Raise the mem directive (0 takes the node's), "
    "or lower any KV offload's utilization."
)


def deployment() -> tuple[list[str], dict[str, Any]]:
    """Its roles, and its engine's patterns."""
    planned = json.loads(Path("plan.json").read_bytes())["allocations"][0]["deployment"]
    engines = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return [role["name"] for role in planned["roles"]], engines.get(planned["engine"], {})


def start_of(log: Path) -> str:
    with log.open("rb") as file:
        return file.read(START_UP_BYTES).decode(errors="replace")


def end_of(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - ENDING_BYTES))
        return file.read().decode(errors="replace")


def figure_in(text: str, pattern: str, take: str) -> float | None:
    found = [match.groups("0") for match in re.finditer(pattern, text)]
    try:
        figures = [round(sum(float(part.replace(",", "")) for part in parts), 2) for parts in found]
    except ValueError:
        # Ranks share a log, and can write through each other's lines.
        return None
    return {"most": max(figures), "least": min(figures), "last": figures[-1]}[take] if figures else None


def logged_memory() -> dict[str, dict[str, float]]:
    """By role, from its first worker. A role that logged nothing is left out."""
    try:
        roles, engine = deployment()
        memory = {}
        for role in roles:
            logs = sorted(log for name in (f"{role}_w0.out", f"{role}_w0_*.out") for log in Path("logs").glob(name))
            text = "\n".join(map(start_of, logs))
            figures = {name: figure_in(text, **each) for name, each in engine.get("logged", {}).items()}
            if known := {name: value for name, value in figures.items() if value is not None}:
                memory[role] = known
        return memory
    except OSError:
        # The verdict is still worth recording.
        return {}


def is_during(text: str, start: str, end: str | None = None) -> bool:
    starts = [match.end() for match in re.finditer(start, text)]
    return bool(starts) and not (end and re.compile(end).search(text, starts[-1]))


def engine_advice(error: str, log: Path) -> str | None:
    remedies = deployment()[1].get("remedies", [])
    if not any(re.search(remedy["error"], error) for remedy in remedies):
        return None
    # An engine that catches the error may raise a more exact one further down.
    _, found, sequel = end_of(log).rpartition(error[:80])
    told, start_up = error + (sequel if found else ""), start_of(log)
    for remedy in remedies:
        if re.search(remedy["error"], told) and ("during" not in remedy or is_during(start_up, *remedy["during"])):
            return str(remedy["advice"])
    return None


def advice_for(error: str, log: Path, is_worker: bool) -> str | None:
    """`error` is the one that the failure names. An earlier shortage that the process survived says nothing."""
    with suppress(OSError):
        if is_worker and (advice := engine_advice(error, log)):
            return advice
    return HOST_ADVICE if HOST_KILL.search(error) else None
