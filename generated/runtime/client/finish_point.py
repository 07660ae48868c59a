"""Judges one fixed-sequence result, writes its window and prints its path.

usage: finish_point.py RESULT CONC EXIT_STATUS PROFILE_EXPORT
"""

import os
from pathlib import Path

import gate
from command import Failure, JsonObject, Overload, read_object, require, run, write_object
from counts import shortest_answer
from records import commonest_error, read_records
from window import write_window


def cut_short(result: JsonObject, least: int) -> int:
    """Engines abort a request inside a stream of status 200, which the load generators count as a success."""
    completed, tokens = result.get("completed"), result.get("total_output_tokens")
    if not (isinstance(completed, int) and isinstance(tokens, int) and completed > 0 and tokens > 0):
        return 0
    lengths = result.get("output_lens") or [tokens / completed] * completed
    return max(0, completed - sum(length >= max(least, 1) for length in lengths))


def is_at_limit(result: JsonObject) -> bool:
    """Older versions of InferenceX's client exit 1 at exactly the limit, through rounding."""
    requested: int = result["num_prompts"]
    failed: int = requested - result["completed"]
    return failed * 100 == requested * gate.MAX_FAILED_PERCENT


def main(file: str, conc: str, status: str, export: str) -> Path:
    path, generator = Path(file), os.environ["LOAD_GENERATOR"]
    crash = Failure(f"The {generator} load generator exited with status {status}.")
    if status != "0" and not path.exists():
        raise crash
    result = read_object(path)
    version = f" {os.environ['AIPERF_VERSION']}" if generator == "aiperf" else ""
    isl, osl, ratio = int(os.environ["ISL"]), int(os.environ["OSL"]), float(os.environ["RANDOM_RANGE_RATIO"])
    cut = cut_short(result, shortest_answer(osl, ratio))
    result = {**result, "load_generator": generator + version, "cut_short": cut}
    write_object(path, result)
    if lost := gate.lost_requests(result):
        raise Overload(lost + commonest_error(read_records(Path(export)) if generator == "aiperf" else []))
    require(gate.fixed(path, isl, osl, ratio))
    if status != "0" and not is_at_limit(result):
        raise crash
    write_window(path, result, int(conc))
    return path


if __name__ == "__main__":
    run(main)
