"""The rules that decide whether a result counts. `collect` and `validate-scores` are tested on the same cases.

usage: gate.py fixed RESULT ISL OSL RANGE_RATIO | agentic PROFILE_EXPORT | scores FOLDER CONCURRENCIES THRESHOLD
"""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from command import JsonObject, read_object, require, run
from counts import fixed_causes, replay_causes
from records import Record, commonest_error, read_records, read_sizes, timing

MAX_FAILED_PERCENT = 5
MAX_REPLAY_ERROR_PERCENT = 10


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def cut_note(count: int) -> str:
    return f" {count} ended early: the server aborted them, or ignores ignore_eos." if count else ""


def lost_requests(result: JsonObject) -> str:
    """Says so if too many failed."""
    requested, completed, cut = result.get("num_prompts"), result.get("completed"), result.get("cut_short", 0)
    if not (isinstance(requested, int | float) and isinstance(completed, int | float)):
        return ""
    failed = requested - completed + cut
    if completed == 0 or failed * 100 > requested * MAX_FAILED_PERCENT:
        return f"{failed} of {requested} requests failed, and the limit is {MAX_FAILED_PERCENT}%.{cut_note(cut)}"
    return ""


def lost_turns(records: list[Record]) -> str:
    """Says so if too many failed."""
    cut = sum(each.is_cut_short() for each in records)
    failed = sum(1 for each in records if each.error) + cut
    why = commonest_error(records) + cut_note(cut)
    if failed == len(records):
        return f"None of {len(records)} replayed requests succeeded.{why}"
    if failed * 100 > len(records) * MAX_REPLAY_ERROR_PERCENT:
        limit = f"the limit is {MAX_REPLAY_ERROR_PERCENT}%.{why}"
        return f"{failed} of {len(records)} replayed requests failed, and {limit}"
    return ""


def fixed(path: Path, isl: int, osl: int, ratio: float) -> list[str]:
    result = read_object(path)
    counts = ("num_prompts", "completed", "total_output_tokens")
    if missing := [key for key in counts if not is_number(result.get(key))]:
        return [f"{path} lacks {', '.join(missing)}."]
    requested, completed, output_tokens = (result[key] for key in counts)
    if completed > requested:
        return [f"{path} has {completed} requests completed of {requested} sent."]
    if lost := lost_requests(result):
        return [lost]
    if output_tokens == 0:
        return [f"{completed} requests succeeded with zero output tokens: the server made none, or reported none."]
    figures = ["total_token_throughput", "output_throughput", *(key for key in result if key.endswith("_ms"))]
    if bad := [key for key in figures if not (is_number(result.get(key)) and result[key] >= 0)]:
        return [f"{path} has no finite {', '.join(bad)} of 0 or more."]
    if not 0 < result["output_throughput"] <= result["total_token_throughput"]:
        return [f"{path} has an output throughput of 0, or one above its total throughput."]
    if result.get("benchmark_outcome", {}).get("status") == "failed":
        return ["The client marked the point as failed."]
    return list(fixed_causes(result, isl, osl, ratio))


def agentic(path: Path) -> list[str]:
    records = read_records(path)
    if lost := lost_turns(records):
        return [lost]
    if not any(each.value("output_sequence_length") for each in records if not each.error):
        return ["The replayed requests succeeded with zero output tokens."]
    if not timing([each for each in records if not each.error])["duration"] > 0:
        return ["The records do not say when their requests started and ended."]
    return replay_causes([each for each in records if not each.error], read_sizes(path))


def scores(folder: Path, concs: list[int], threshold: float | None) -> list[str]:
    files = sorted(folder.glob("results*.json"))
    causes = list(manifest_causes(read_object(folder / "meta_env.json"), files, concs))
    return causes + [cause for file in files for cause in score_causes(file, threshold)]


def manifest_causes(meta: JsonObject, files: list[Path], concs: list[int]) -> Iterator[str]:
    if "eval_concs" not in meta:
        if [meta.get("conc")] != concs:
            yield f"meta_env.json is for concurrency {meta.get('conc')}, not {concs}."
        if len(files) != 1:
            yield f"There are {len(files)} results*.json files, and one concurrency must leave exactly one."
        return
    suffixes = [re.search(r"_conc(\d+)(?:_\d+)?\.json$", file.name) for file in files]
    if not all(suffixes) or {int(suffix[1]) for suffix in suffixes if suffix} != set(concs):
        yield f"The results*.json files are not those of concurrencies {concs}."
    for key, expected in (("eval_concs", concs), ("completed_eval_concs", concs), ("failed_eval_concs", [])):
        found = meta.get(key)
        if not isinstance(found, list) or sorted(found, key=str) != sorted(expected, key=str):
            yield f"meta_env.json has {key} {found}, not {expected}."


def score_causes(path: Path, threshold: float | None) -> Iterator[str]:
    """An ungated eval may score anything, but it must still have scored something."""
    result = read_object(path)
    if "integration_error" in result:
        error = result["integration_error"]
        yield f"The suite could not run: {': '.join(map(str, error.values())) if isinstance(error, dict) else error}"
        return
    found = list(scores_of(result))
    if not found:
        yield f"{path.name} holds no score."
    for task in tasks_of(result):
        samples = result.get("n-samples", {}).get(task, {}).get("effective")
        if "n-samples" in result and not (is_number(samples) and samples > 0):
            yield f"{task} has no effective samples."
    for name, score in found:
        if not is_number(score):
            yield f"{name} is {score}, which is not a score."
        elif threshold is not None and score < threshold:
            yield f"{name} is {score:.4f}, below the threshold of {threshold:g}."


def tasks_of(result: JsonObject) -> list[str]:
    """A group has no samples of its own, and is judged by its members."""
    return [task for task in result.get("results", {}) if not result.get("group_subtasks", {}).get(task)]


def scores_of(result: JsonObject) -> list[tuple[str, float]]:
    found = []
    for task in tasks_of(result):
        declared = result.get("configs", {}).get(task, {}).get("metric_list") or []
        prefixes = tuple(f"{each['metric']}," for each in declared if "metric" in each) or ("exact_match,",)
        metrics = result["results"][task].items()
        found += [
            (f"{task} {key}", score) for key, score in metrics if key.startswith(prefixes) and "stderr" not in key
        ]
    return found


def parse_threshold(text: str) -> float | None:
    return None if text == "ungated" else float(text)


def main(kind: str, path: str, *rest: str) -> None:
    if kind == "scores":
        require(scores(Path(path), [int(conc) for conc in rest[0].split()], parse_threshold(rest[1])))
    elif kind == "fixed":
        require(fixed(Path(path), int(rest[0]), int(rest[1]), float(rest[2])))
    else:
        require(agentic(Path(path)))


if __name__ == "__main__":
    run(main)
