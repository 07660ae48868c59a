"""Turns AIPerf's records into a result with InferenceX's keys and definitions.

usage: aiperf_result.py PROFILE_EXPORT MODEL CONC PROMPTS RESULT
"""

import math
import os
import time
from pathlib import Path

from command import Failure, JsonObject, note, run, write_object
from records import Record, commonest_error, read_records, read_sizes, timing, total


def percentile(ordered: list[float], percent: float) -> float:
    """Linear interpolation, as in NumPy."""
    rank = (len(ordered) - 1) * percent / 100
    below, above = ordered[math.floor(rank)], ordered[math.ceil(rank)]
    return below + (above - below) * (rank % 1)


def statistics(metric: str, values: list[float]) -> JsonObject:
    ordered = sorted(values) or [0.0]
    mean = math.fsum(ordered) / len(ordered)
    percents = [float(word) for word in os.environ["METRIC_PERCENTILES"].split(",")]
    found = {
        "mean": mean,
        "median": percentile(ordered, 50),
        "std": math.sqrt(math.fsum((value - mean) ** 2 for value in ordered) / len(ordered)),
        **{f"p{percent:g}": percentile(ordered, percent) for percent in percents},
    }
    return {f"{name}_{metric}_ms": value for name, value in found.items()}


def has_succeeded(record: Record) -> bool:
    return not record.error and record.value("time_to_first_token") is not None


def output_tokens(record: Record) -> int:
    return int(record.value("usage_completion_tokens") or 0) if has_succeeded(record) else 0


def index_and_length(record: Record) -> tuple[int, int]:
    """prompts.py names each request by its place and its length in tokens."""
    index, length = record.metadata["conversation_id"].split(":")
    return int(index), int(length)


def latencies(succeeded: list[Record]) -> dict[str, list[float]]:
    return {
        "ttft": [each.value("time_to_first_token") for each in succeeded],
        "tpot": [
            (each.value("request_latency") - each.value("time_to_first_token")) / (output_tokens(each) - 1)
            for each in succeeded
            if output_tokens(each) > 1
        ],
        # AIPerf's "inter-token latency" is TPOT. InferenceX's is the gap between chunks.
        "itl": [gap for each in succeeded for gap in each.value("inter_chunk_latency") or []],
        "e2el": [each.value("request_latency") for each in succeeded],
    }


def main(export: str, model: str, conc: str, prompts: str, file: str) -> None:
    records = sorted(read_records(Path(export)), key=index_and_length)
    if not records:
        raise Failure(f"{export} holds no measured request.")
    succeeded = [each for each in records if has_succeeded(each)]
    if len(succeeded) < len(records):
        note(f"{len(records) - len(succeeded)} requests failed.{commonest_error(records)}")
    times = timing(records)
    inputs = sum(index_and_length(each)[1] for each in succeeded)
    outputs = sum(map(output_tokens, succeeded))
    rate = os.environ["REQUEST_RATE"]
    result = {
        "date": time.strftime("%Y%m%d-%H%M%S"),
        "backend": os.environ["CLIENT_BACKEND"],
        "model_id": model,
        "tokenizer_id": os.environ["TOKENIZER"],
        "best_of": 1,
        "num_prompts": int(prompts),
        "request_rate": rate if rate == "inf" else float(rate),
        "burstiness": 1.0,
        "max_concurrency": int(conc),
        **times,
        "completed": len(succeeded),
        "total_input_tokens": inputs,
        "total_output_tokens": outputs,
        "request_throughput": len(succeeded) / times["duration"],
        "request_goodput:": None,  # The colon is InferenceX's.
        "output_throughput": outputs / times["duration"],
        "total_token_throughput": (inputs + outputs) / times["duration"],
        "input_lens": [index_and_length(each)[1] for each in records],
        "output_lens": [output_tokens(each) for each in records],
        **read_sizes(Path(export)),
        "chunks_received": int(total(succeeded, "http_req_chunks_received")),
    }
    for metric, values in latencies(succeeded).items():
        if metric in os.environ["PERCENTILE_METRICS"].split(","):
            result.update(statistics(metric, values))
    write_object(Path(file), result)


if __name__ == "__main__":
    run(main)
