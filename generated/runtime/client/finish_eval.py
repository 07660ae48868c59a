"""Stages one concurrency's eval files, judges them, and prints the result's path.

usage: finish_eval.py OUTPUT_FOLDER CONC EXIT_STATUS MODEL TASK_SOURCE
"""

import json
import shutil
from os import environ
from pathlib import Path

import gate
from command import Failure, JsonObject, note, read_object, require, run, write_object
from eval_meta import labels

KEPT = ("results*.json", "sample*.jsonl", "*_report.json", "*_results.jsonl", "*_artifacts.tar.gz")


def stage(output: Path, folder: Path, suffix: str) -> list[Path]:
    """Flattens the files into `folder`, and returns the results among them."""
    folder.mkdir(parents=True, exist_ok=True)
    files = sorted({file for pattern in KEPT for file in output.rglob(pattern)})
    staged = [Path(shutil.move(file, folder / f"{file.stem}{suffix}{file.suffix}")) for file in files]
    return [file for file in staged if file.match(KEPT[0])]


def note_empty_answers(output: Path) -> None:
    """They score as wrong, and mean an aborted request or an answer that is all reasoning."""
    for file in output.rglob("sample*.jsonl"):
        with file.open("rb") as lines:
            try:
                is_empty = {each["doc_id"]: each["resps"] == [[""]] for each in map(json.loads, lines)}
            except (ValueError, LookupError, TypeError):
                continue
        if count := sum(is_empty.values()):
            note(f"Warning: {count} of {len(is_empty)} answers in {file.name} are empty, and scored as wrong.")


def batch(meta: Path, concs: list[int], conc: int, completed: bool) -> JsonObject:
    """Written after every concurrency, so that the finished ones survive a cancelled job."""
    earlier = {} if conc == concs[0] else read_object(meta)
    lists = {key: earlier.get(key, []) for key in ("completed_eval_concs", "failed_eval_concs")}
    lists["completed_eval_concs" if completed else "failed_eval_concs"].append(conc)
    return {"eval_concs": concs, **lists}


def main(output: str, conc: str, status: str, model: str, task_source: str) -> Path:
    folder, framework = Path(environ["EVAL_RESULT_DIR"]), environ["EVAL_FRAMEWORK"]
    concs = [int(word) for word in environ["EVAL_CONC"].split()]
    threshold = gate.parse_threshold(environ["EVAL_THRESHOLD"])
    limit = environ["EVAL_LIMIT"] if framework == "lm-eval" else "all"
    note_empty_answers(Path(output))
    results = stage(Path(output), folder, f"_conc{conc}" if len(concs) > 1 else "")
    meta = folder / "meta_env.json"
    details = {
        "conc": concs[0],
        **(batch(meta, concs, int(conc), status == "0" and bool(results)) if len(concs) > 1 else {}),
        "eval_suite": environ["EVAL_SUITE"],
        "eval_task_source": task_source,
        "eval_threshold": threshold,
        "eval_limit": None if limit == "all" else int(limit),
    }
    write_object(meta, {**labels(model), **details})

    crash = [] if status == "0" else [f"{framework} exited with status {status}."]
    if len(results) != 1:
        raise Failure(" ".join([*crash, f"It left {len(results)} results*.json files instead of one."]))
    bar = "ungated" if threshold is None else f"threshold {threshold:g}"
    for name, score in gate.scores_of(read_object(results[0])):
        note(f"{name} = {score} ({bar})")
    require([*gate.score_causes(results[0], threshold), *crash])
    return results[0]


if __name__ == "__main__":
    run(main)
