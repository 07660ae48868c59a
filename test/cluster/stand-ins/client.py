"""Stands in for InferenceX's benchmark_serving.py. It sends a few requests, and writes a result of made-up figures."""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

from stand_in import flag, start

settings = start("client")
conc, prompts = int(flag("--max-concurrency")), int(flag("--num-prompts"))
if settings.get("conc", conc) != conc:
    settings = {}
isl = int(flag("--random-input-len")) * settings.get("promptTokenFactor", 1)
osl = settings.get("outputTokens", int(flag("--random-output-len")))


def send(index):
    body = json.dumps({"model": flag("--model"), "prompt": f"{index} is its own prompt", "max_tokens": 1}).encode()
    urlopen(Request(f"{flag('--base-url')}/v1/completions", body, {"Content-Type": "application/json"})).read()


began = time.time()
# One for each user, up to a number that reaches every worker. A profile needs a load that lasts.
with ThreadPoolExecutor(min(conc, 32)) as users:
    list(users.map(send, range(prompts if "PROFILE_PLAN" in os.environ else min(conc, 32))))
time.sleep(3600 if conc > settings.get("hangAbove", conc) else settings.get("seconds", 0))
duration = time.time() - began

completed = prompts - settings.get("failedRequests", prompts // 2 if conc > settings.get("rejectAbove", conc) else 0)
tpot = 10.0 + settings.get("tpotMsPerUser", 0) * conc
# Where users slow each other down, the rates follow from that and not from the clock.
seconds = prompts / conc * osl * tpot / 1000 if "tpotMsPerUser" in settings else duration
result = {
    "date": time.strftime("%Y%m%d-%H%M%S"),
    "backend": flag("--backend"),
    "model_id": flag("--model"),
    "tokenizer_id": flag("--tokenizer"),
    "best_of": 1,
    "num_prompts": prompts,
    "request_rate": flag("--request-rate"),
    "burstiness": 1.0,
    "max_concurrency": conc,
    "duration": duration,
    "benchmark_start_time_unix": began,
    "benchmark_end_time_unix": began + duration,
    "completed": completed,
    "total_input_tokens": completed * isl,
    "total_output_tokens": completed * osl,
    "request_throughput": completed / seconds,
    "request_goodput:": None,
    "output_throughput": completed * osl / seconds,
    "total_token_throughput": completed * (isl + osl) / seconds,
    "input_lens": [isl] * prompts,
    "output_lens": [osl] * completed + [0] * (prompts - completed),
}
for metric, value in {"ttft": 100.0, "tpot": tpot, "itl": tpot, "e2el": 100.0 + tpot * osl}.items():
    for statistic in ("mean", "median", "std", *(f"p{each}" for each in flag("--metric-percentiles").split(","))):
        result[f"{statistic}_{metric}_ms"] = value
if not settings.get("noResult"):
    Path(flag("--result-dir", default="."), flag("--result-filename")).write_text(json.dumps(result))
sys.exit(settings.get("exitCode", 0))
