"""Appends one point's verdict to outcomes.jsonl, and exits 1 if the point proves to have failed.

usage: outcome.py LOG_DIR STAGE SUITE CONC STATUS CAUSE FILE SCRATCH [BEGAN]
"""

import hashlib
import json
import os
import sys
import time
from pathlib import Path

from command import note, read_object, run


def binding(stage: str, file: Path, log_dir: str) -> dict[str, str]:
    """The hash of the file that `collect` takes its figures from. A copy may gain carriage returns, so none count."""
    is_replay = stage == "agentic" and not os.environ.get("PROFILE_PLAN")
    source = file.parent / "aiperf_artifacts" / "profile_export.jsonl" if is_replay else file
    digest = hashlib.sha256()
    with source.open("rb") as lines:
        for line in lines:
            digest.update(line.replace(b"\r", b""))
    return {"sha256": digest.hexdigest(), "hashed": os.path.relpath(source, log_dir) if source != file else ""}


def is_only_a_miss() -> bool:
    """A search that bounds the failed requests of every tier expects to find a load at which too many fail."""
    tiers = json.loads(os.environ.get("SEARCH_MEET", "[]"))
    return bool(tiers) and all("failedPercent" in tier for tier in tiers)


def main(
    log_dir: str,
    stage: str,
    suite: str,
    conc: str,
    status: str,
    cause: str,
    file: str,
    scratch: str,
    began: str = "",
) -> None:
    proof_file, remeasured = Path(scratch, "proof.json"), Path(scratch, "remeasured.json")
    # A point that failed before its load began has none.
    proof = read_object(proof_file) if proof_file.exists() else {}
    process, is_down = proof.pop("process", ""), proof.pop("down", False)
    has_failed = is_down or not is_only_a_miss() if status == "overloaded" else bool(process)
    if has_failed:
        status, cause = "failed", f"{proof['why']} {cause}" if process else cause
    outcome = {
        "stage": stage,
        "suite": suite,
        "part": stage != "eval" and os.environ.get("RESULT_PART"),
        "conc": int(conc),
        "status": status,
        "cause": " ".join(cause.split()),
        "process": process,
        "file": file and os.path.relpath(file, log_dir),
        **(binding(stage, Path(file), log_dir) if file else {}),
        "proof": proof,
        "seconds": began and round(time.time() - float(began), 3),
        "remeasured": remeasured.exists() and read_object(remeasured),
    }
    with Path(log_dir, "outcomes.jsonl").open("a") as outcomes:
        print(json.dumps({key: value for key, value in outcome.items() if value}), file=outcomes)
    remark = f"Its work is not proven. {proof['why']}" if status == "passed" and "why" in proof else cause
    note(f"{suite or stage} at concurrency {conc} {status}. {remark}".strip())
    if has_failed:
        sys.exit(1)


if __name__ == "__main__":
    run(main)
