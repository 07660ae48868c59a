"""Stands in for lm-eval. It sends nothing, and writes files of that shape with the score that the test asks for."""

import json
import sys
import time
from pathlib import Path

from stand_in import flag, start

settings = start("harness")
time.sleep(settings.get("seconds", 0))
task = Path(flag("--tasks")).stem
score = settings.get("score", 1.0)
samples = int(flag("--limit", default=1319))
metrics = {}
for name in ("strict-match", "flexible-extract"):
    metrics |= {f"exact_match,{name}": score, f"exact_match_stderr,{name}": 0.0}
result = {
    "results": {task: {"alias": task, **metrics}},
    "configs": {task: {"task": task, "metric_list": [{"metric": "exact_match"}]}},
    "n-samples": {task: {"original": 1319, "effective": samples}},
    "lm_eval_version": "stand-in",
}
answers = [{"doc_id": index, "resps": [[text]]} for index, text in enumerate(["4", settings.get("reply", "6")])]
if not settings.get("noResult"):
    folder = Path(flag("--output_path"), "stand-in")
    folder.mkdir(parents=True, exist_ok=True)
    stamp = time.strftime("%Y-%m-%dT%H-%M-%S")
    (folder / f"results_{stamp}.json").write_text(json.dumps(result))
    (folder / f"samples_{task}_{stamp}.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in answers))
sys.exit(settings.get("exitCode", 0))
