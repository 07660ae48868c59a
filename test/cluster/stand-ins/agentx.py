"""Stands in for InferenceX's AgentX client, whose AIPerf build and traces are downloads. It sends a few chats, and
records them as AIPerf does."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

from stand_in import start

start("client")
env = os.environ


def chat(index):
    messages = [{"role": "user", "content": f"{index} is its own prompt"}]
    streamed = {"stream": True, "stream_options": {"include_usage": True}}
    body = json.dumps({"model": env["SERVED_MODEL_NAME"], "messages": messages, "max_tokens": 4, **streamed}).encode()
    request = Request(f"{env['AIPERF_SERVER_URL']}/v1/chat/completions", body, {"Content-Type": "application/json"})
    began = time.time_ns()
    events = [json.loads(line.removeprefix(b"data:")) for line in urlopen(request) if b"{" in line]
    usage = events[-1]["usage"]
    lengths = {"input_sequence_length": usage["prompt_tokens"], "output_sequence_length": usage["completion_tokens"]}
    return {
        "metadata": {"benchmark_phase": "profiling", "request_start_ns": began, "request_end_ns": time.time_ns()},
        "metrics": {name: {"value": value} for name, value in lengths.items()},
    }


# Enough to reach every worker.
with ThreadPoolExecutor(32) as users:
    records = list(users.map(chat, range(64)))
export = Path(env["RESULT_DIR"], f"conc_{env['CONC']}", "aiperf_artifacts", "profile_export.jsonl")
export.parent.mkdir(parents=True, exist_ok=True)
export.write_text("".join(json.dumps(record) + "\n" for record in records))
