"""Judges one fixed-sequence result and writes its window. usage: finish_point.py RESULT CONC EXIT_STATUS"""

import os
from pathlib import Path

import gate
from command import Failure, JsonObject, read_object, require, run, write_object
from window import write_window

# Decoding random tokens and encoding them again does not always give the same count.
LENGTH_TOLERANCE = 0.1


def length_causes(result: JsonObject) -> list[str]:
    osl, answer = int(os.environ["OSL"]), result["total_output_tokens"] / result["completed"]
    if answer > osl * (1 + LENGTH_TOLERANCE) + 1:
        return [f"Answers averaged {answer:.0f} tokens, over the {osl} asked for. The server ignores the limit."]
    isl, ratio = int(os.environ["ISL"]), float(os.environ["RANDOM_RANGE_RATIO"])
    shortest = int(isl * ratio)
    mean = result.get("total_input_tokens", 0) / result["completed"]
    if shortest * (1 - LENGTH_TOLERANCE) <= mean <= isl * (1 + LENGTH_TOLERANCE):
        return []
    return [f"Prompts averaged {mean:.0f} tokens instead of {shortest} to {isl}. Check the model's tokenizer."]


def cut_short(result: JsonObject) -> int:
    """Engines abort a request inside a stream of status 200, which the load generators count as a success."""
    completed, tokens = result.get("completed"), result.get("total_output_tokens")
    if not (isinstance(completed, int) and isinstance(tokens, int) and completed > 0 and tokens > 0):
        return 0
    least = int(int(os.environ["OSL"]) * float(os.environ["RANDOM_RANGE_RATIO"]) * (1 - LENGTH_TOLERANCE))
    lengths = result.get("output_lens") or [tokens / completed] * completed
    return max(0, completed - sum(length >= max(least, 1) for length in lengths))


def is_at_limit(result: JsonObject) -> bool:
    """Older versions of InferenceX's client exit 1 at exactly the limit, through rounding."""
    requested: int = result["num_prompts"]
    failed: int = requested - result["completed"]
    return failed * 100 == requested * gate.MAX_FAILED_PERCENT


def main(file: str, conc: str, status: str) -> None:
    path, generator = Path(file), os.environ["LOAD_GENERATOR"]
    crash = Failure(f"The {generator} load generator exited with status {status}.")
    if status != "0" and not path.exists():
        raise crash
    result = read_object(path)
    version = f" {os.environ['AIPERF_VERSION']}" if generator == "aiperf" else ""
    write_object(path, {**result, "load_generator": generator + version, "cut_short": cut_short(result)})
    require(gate.fixed(path) or length_causes(result))
    if status != "0" and not is_at_limit(result):
        raise crash
    write_window(path, result, int(conc))


if __name__ == "__main__":
    run(main)
