"""AIPerf's record of each request, from its profile_export.jsonl."""

import json
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from command import Failure, JsonObject, read_object

MAX_SHORTFALL_PERCENT = 10


@dataclass(frozen=True)
class Record:
    metadata: JsonObject
    metrics: JsonObject
    error: object

    def value(self, metric: str) -> Any:
        return self.metrics.get(metric, {}).get("value")

    def is_cut_short(self) -> bool:
        """Engines abort a request inside a stream of status 200, which AIPerf takes for a success."""
        return not self.error and (self.value("osl_mismatch_diff_pct") or 0) < -MAX_SHORTFALL_PERCENT


def read_records(path: Path) -> list[Record]:
    """The measured requests, without the warm-up."""
    try:
        with path.open("rb") as lines:
            rows = [json.loads(line) for line in lines if line.strip()]
        records = [Record(row.get("metadata", {}), row.get("metrics", {}), row.get("error")) for row in rows]
        return [each for each in records if each.metadata.get("benchmark_phase") in (None, "profiling")]
    except FileNotFoundError:
        raise Failure(f"{path} was not written.") from None
    except (ValueError, AttributeError) as error:
        raise Failure(f"{path} does not hold AIPerf's records ({error}).") from None


def read_sizes(export: Path) -> JsonObject:
    """What sizes.py wrote beside the records. InferenceX's AgentX client leaves none."""
    path = export.with_name("sizes.json")
    return read_object(path) if path.exists() else {}


def total(records: list[Record], metric: str) -> float:
    return math.fsum(each.value(metric) or 0 for each in records)


def timing(records: list[Record]) -> JsonObject:
    """From the first request's start to the last one's end. The duration is NaN where the records have no times."""
    start = min(filter(None, (each.metadata.get("request_start_ns") for each in records)), default=math.nan)
    end = max(filter(None, (each.metadata.get("request_end_ns") for each in records)), default=math.nan)
    return {
        "duration": (end - start) / 1e9,
        "benchmark_start_time_unix": start / 1e9,
        "benchmark_end_time_unix": end / 1e9,
    }


def commonest_error(records: list[Record]) -> str:
    """A sentence to end a cause with, or nothing."""
    errors = (each.error for each in records if each.error)
    messages = Counter(str(error.get("message") if isinstance(error, dict) else error) for error in errors)
    return "".join(f" Most said: {message[:200]}" for message, _ in messages.most_common(1))
