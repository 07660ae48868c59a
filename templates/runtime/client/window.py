"""The measurement window over which a point's power is integrated, in srt-slurm's format."""

import os
from pathlib import Path

from command import Failure, JsonObject, write_object

TIMING_KEYS = ("benchmark_start_time_unix", "benchmark_end_time_unix", "duration")


def window_file(folder: str, result_path: Path) -> Path:
    return Path(folder, "_".join(filter(None, (os.environ.get("RESULT_PART"), result_path.name))))


def remove_window(result_path: Path) -> None:
    if folder := os.environ.get("SRT_MEASUREMENT_WINDOW_DIR"):
        window_file(folder, result_path).unlink(missing_ok=True)


def write_window(result_path: Path, result: JsonObject, conc: int) -> None:
    folder = os.environ.get("SRT_MEASUREMENT_WINDOW_DIR")
    if not folder:
        return
    if missing := [key for key in TIMING_KEYS if key not in result]:
        raise Failure(f"{result_path} lacks {', '.join(missing)}, which power needs. Update the load generator.")
    window = {
        "schema_version": 1,
        "benchmark_type": "custom",
        "clock_source": "head_node_unix_clock",
        "status": "completed",
        "reason": None,
        "concurrency": conc,
        "result_path": os.path.relpath(result_path, os.environ["LOG_DIR"]),
        **{key: result[key] for key in TIMING_KEYS},
    }
    # srtctl rejects a run for any stray file in the folder, so the partial file goes beside it.
    write_object(window_file(folder, result_path), window, staging=Path(folder).parent)
