"""Judges a trace replay, and prints the path of its summary. usage: finish_replay.py FOLDER CONC EXIT_STATUS"""

from pathlib import Path

import gate
from command import Failure, Overload, require, run, write_object
from records import read_records, timing
from window import write_window


def main(folder: str, conc: str, status: str) -> Path:
    export = Path(folder, "aiperf_artifacts", "profile_export.jsonl")
    crash = [] if status == "0" else [f"The replay exited with status {status}."]
    if crash and not export.exists():
        raise Failure(*crash)
    records = read_records(export)
    if records and (lost := gate.lost_turns(records)):
        raise Overload(" ".join([*crash, lost]))
    require(crash + gate.agentic(export))
    succeeded = [each for each in records if not each.error]
    summary = {
        "max_concurrency": int(conc),
        "num_requests_total": len(records),
        "num_requests_successful": len(succeeded),
        **timing(succeeded),
    }
    path = Path(folder, f"agentic_concurrency_{conc}.json")
    write_object(path, summary)
    write_window(path, summary, int(conc))
    return path


if __name__ == "__main__":
    run(main)
