"""Writes sizes.json beside AIPerf's records: what the server's token counts are held to.

usage: sizes.py ARTIFACT_DIR [TRACE_FILE]
"""

import json
from collections import defaultdict
from pathlib import Path

from command import JsonObject, read_object, run, write_object
from records import Record, read_records

# A row with any other key is in a format whose prompts are built in another way.
TRACE_KEYS = {"session_id", "input_length", "output_length", "delay", "timestamp", "hash_ids"}
# An answer comes back in later prompts as text, where a stray byte has become a character of three.
REENCODING_FACTOR = 3
Bounds = tuple[int, int]


def sessions_in(trace: Path) -> dict[str, list[Bounds]]:
    """The least and most tokens of each turn's prompt. Rows with no session are listed under ''."""
    sessions: dict[str, list[Bounds]] = defaultdict(list)
    history: dict[str, Bounds] = {}
    with trace.open(encoding="utf-8-sig") as lines:
        for row in (json.loads(line) for line in lines if line.strip()):
            if not set(row) <= TRACE_KEYS:
                return {}
            session, own = row.get("session_id") or "", int(row["input_length"])
            least, most = history.get(session, (0, 0))
            # Blocks may already spell out the history.
            least, most = own + (0 if row.get("hash_ids") else least), own + most
            sessions[session].append((least, most))
            if session:
                history[session] = least, most + REENCODING_FACTOR * int(row["output_length"])
    return dict(sessions)


def prompt_bounds(records: list[Record], trace: Path) -> JsonObject:
    """The totals over these requests, or nothing if the trace does not give the length of every one."""
    try:
        sessions = sessions_in(trace)
        # AIPerf makes up the names of such rows, so a request could be any of them.
        loose = [(min(rows)[0], max(rows)[1])] if (rows := sessions.pop("", [])) else []
        bounds = [
            sessions[name][each.metadata["turn_index"]]
            if (name := each.metadata["conversation_id"]) in sessions
            else loose[0]
            for each in records
        ]
    except (OSError, ValueError, LookupError, TypeError):
        return {}
    return {
        "least_prompt_tokens": sum(least for least, _ in bounds),
        "most_prompt_tokens": sum(most for _, most in bounds),
    }


def main(artifacts: str, trace: str = "") -> None:
    sizes: JsonObject = {}
    outputs, export = Path(artifacts, "outputs.json"), Path(artifacts, "profile_export.jsonl")
    if not export.exists():
        return
    if outputs.exists():
        texts = (each["response_text"] or "" for each in read_object(outputs)["data"])
        sizes["text_bytes"] = sum(len(text.encode(errors="replace")) for text in texts)
        outputs.unlink()
    if trace:
        sizes |= prompt_bounds([each for each in read_records(export) if not each.error], Path(trace))
    write_object(export.with_name("sizes.json"), sizes)


if __name__ == "__main__":
    run(main)
