"""Prints whose task lm-eval is to run, then its name or file. usage: eval_task.py INFERENCEX_EVALS|none SCRATCH

InferenceX's task files word their prompts differently, so their scores compare only with each other.
"""

import os
import re
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from command import Failure, JsonObject, run, write_object

SPLITS = ("train", "validation", "dev", "test")
DATA_SUFFIXES = (".jsonl", ".json", ".csv", ".parquet")


def task_file(files: Iterable[Path], suite: str) -> Path | None:
    definition = re.compile(rf"""^["']?task["']?:\s*["']?{re.escape(suite)}["']?\s*$""".encode(), re.MULTILINE)
    namesakes_first = sorted(files, key=lambda file: (file.stem != suite, file))
    return next((file for file in namesakes_first if definition.search(file.read_bytes())), None)


def stock_file(suite: str) -> Path:
    spec = find_spec("lm_eval")
    folders = (spec and spec.submodule_search_locations) or []
    found = task_file((file for folder in folders for file in Path(folder, "tasks").rglob("*.yaml")), suite)
    if not found:
        raise Failure(f"lm-eval has no single task named {suite}, so a local data set cannot be given to it.")
    return found


def local_data(folder: Path) -> JsonObject:
    if not folder.is_dir():
        raise Failure(f"The data set {folder} is not a folder. Check the cluster's paths.datasets.")
    card = folder / "README.md"
    if card.is_file() and b"config_name" in card.read_bytes():  # A snapshot from the Hub, with its subsets.
        return {"dataset_path": str(folder)}
    files = sorted(file for file in folder.iterdir() if file.suffix in DATA_SUFFIXES)
    splits = {split: [file.name for file in files if file.name.startswith(split)] for split in SPLITS}
    if not any(splits.values()):
        raise Failure(f"{folder} is not a snapshot from the Hub, and has no files such as train.jsonl or test.jsonl.")
    found = {split: names for split, names in splits.items() if names}
    return {"dataset_path": str(folder), "dataset_name": None, "dataset_kwargs": {"data_files": found}}


def main(evals: str, scratch: str) -> str:
    suite, dataset = os.environ["EVAL_SUITE"], os.environ["EVAL_DATASET"]
    theirs = None if evals == "none" else task_file(Path(evals).glob("*.yaml"), suite)
    source = "inferencex" if theirs else "lm-eval"
    if dataset == "hub":
        return f"{source} {theirs or suite}"
    task = Path(scratch, f"{suite}.yaml")
    write_object(task, {"include": str(theirs or stock_file(suite)), **local_data(Path(dataset))})
    return f"{source} {task}"


if __name__ == "__main__":
    run(main)
