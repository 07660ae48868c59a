"""Appends one point's verdict to outcomes.jsonl. usage: outcome.py LOG_DIR STAGE SUITE CONC STATUS CAUSE FILE"""

import json
import os
from pathlib import Path

from command import note, run


def main(log_dir: str, stage: str, suite: str, conc: str, status: str, cause: str, file: str) -> None:
    outcome = {
        "stage": stage,
        "suite": suite,
        "conc": int(conc),
        "status": status,
        "cause": " ".join(cause.split()),
        "file": file and os.path.relpath(file, log_dir),
    }
    with Path(log_dir, "outcomes.jsonl").open("a") as outcomes:
        print(json.dumps({key: value for key, value in outcome.items() if value}), file=outcomes)
    note(f"{suite or stage} at concurrency {conc} {status}. {cause}".strip())


if __name__ == "__main__":
    run(main)
