"""AIPerf's record of each request, from its profile_export.jsonl."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from command import Failure, JsonObject, read_object

MAX_SHORTFALL_PERCENT = 10
MAX_ERROR_LENGTH = 200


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


def message_of(error: object) -> str:
    """AIPerf's message may be the server's JSON body, which has a message of its own."""
    if isinstance(error, dict) and (inner := error.get("message") or error.get("error")):
        return message_of(inner)
    try:
        return message_of(json.loads(error)) if isinstance(error, str) and error[:1] == "{" else str(error)
    except ValueError:
        return str(error)


def commonest_error(records: list[Record]) -> str:
    """A sentence to end a cause with, or nothing. Errors that differ only in their numbers count as one."""
    kinds: dict[str, list[str]] = {}
    for message in (message_of(each.error).strip() for each in records if each.error):
        kinds.setdefault(re.sub(r"\d+", "", message), []).append(message)
    if not kinds:
        return ""
    said = max(kinds.values(), key=len)[0]
    return f" Most said: {said[:MAX_ERROR_LENGTH].rstrip('.')}{'...' if said[MAX_ERROR_LENGTH:] else '.'}"
