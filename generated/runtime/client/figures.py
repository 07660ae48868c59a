"""What a search's objectives are held against: a point's throughput, failures and percentiles, by name."""

import re
from pathlib import Path

from aiperf_result import percentile
from command import read_object
from records import read_records, timing, total

Figures = dict[str, float | None]
NAMES = {"ttft": "ttftMs", "e2el": "e2eMs", "tpot": "tokensPerUser"}
USUAL_PERCENTILES = (50, 75, 90, 95, 99)


def figures_of(throughput: float, sent: int, failed: int, times: dict[tuple[str, float], float]) -> Figures:
    """`times` are milliseconds, by metric and percentile, of the requests that succeeded."""
    figures: Figures = {"throughput": throughput, "failedPercent": failed * 100 / sent}
    for (metric, percent), ms in times.items():
        # A request that failed is slower than any limit. Clients write 0 for a statistic that had no values.
        is_measured = ms > 0 and round(failed * 100 / sent + percent, 9) <= 100
        figures[f"{NAMES[metric]}.p{percent:.15g}"] = (1000 / ms if metric == "tpot" else ms) if is_measured else None
    return figures


def of_fixed_sequences(path: Path) -> Figures:
    result = read_object(path)
    keys = (re.fullmatch(r"(?:median|p([\d.]+))_(ttft|tpot|e2el)_ms", key) for key in result)
    times = {(key[2], float(key[1] or 50)): result[key[0]] for key in keys if key}
    failed = result["num_prompts"] - result["completed"] + result.get("cut_short", 0)
    return figures_of(result["total_token_throughput"], result["num_prompts"], failed, times)


def of_replay(export: Path, percents: set[float]) -> Figures:
    records = read_records(export)
    answered = [each for each in records if not each.error]
    latencies = [(each.value("request_latency") or 0, each.value("output_sequence_length")) for each in answered]
    samples = {
        "ttft": [each.value("time_to_first_token") or 0 for each in answered],
        "e2el": [ms for ms, _ in latencies],
        # As on InferenceX's frontier of replays, the wait for the first token counts.
        "tpot": [ms / tokens for ms, tokens in latencies if tokens],
    }
    ordered = {metric: sorted(ms for ms in values if ms > 0) or [0.0] for metric, values in samples.items()}
    times = {
        (metric, float(percent)): percentile(values, percent)
        for metric, values in ordered.items()
        for percent in sorted({*USUAL_PERCENTILES, *percents})
    }
    tokens = total(answered, "input_sequence_length") + total(answered, "output_sequence_length")
    failed = len(records) - len(answered) + sum(each.is_cut_short() for each in answered)
    return figures_of(tokens / timing(answered)["duration"], len(records), failed, times)
