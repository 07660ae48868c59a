"""Says what a parser found, and notes whom it refused. Exits 1 unless it accepted everything.

verdicts.py COMMANDS VERDICTS STEP LAST_WORDS
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

from job.redact import without_secrets

LONGEST = 1000


def main(commands_file: str, verdicts_file: str, step: str, last_words: str) -> None:
    commands = json.loads(Path(commands_file).read_bytes())
    given = Path(verdicts_file).read_bytes().splitlines() if Path(verdicts_file).exists() else []
    verdicts = [json.loads(without_secrets(line)) for line in given]
    verdicts += [{"verdict": "not checked", "why": last_words}] * (len(commands) - len(verdicts))
    accepted = sum(each["verdict"] == "accepted" for each in verdicts)
    refusals: dict[str, str] = {}
    unchecked: dict[str, dict[str, None]] = {}
    for command, each in zip(commands, verdicts, strict=True):
        program, why = command["program"].get("module") or command["program"]["script"], each["why"][:LONGEST]
        for allocation, role in command["users"]:
            if each["verdict"] == "refused":
                refusals[f"{program} refuses the {role} command of {allocation}: {why}"] = allocation
            elif each["verdict"] != "accepted":
                unchecked.setdefault(f"{program} did not load here ({why})", {})[f"{allocation} ({role})"] = None
    if accepted:
        print(f"The parser accepts {accepted} of {len(commands)} worker command{'s' * (len(commands) > 1)}.")
    for why, users in unchecked.items():
        named = ", ".join(list(users)[:3]) + (f" and {len(users) - 3} more" if len(users) > 3 else "")
        print(f"Not checked: {named}, since {why}. See logs/{step}.out.")
    for refusal, allocation in refusals.items():
        print(refusal)
        with Path("logs/unready", allocation).open("a") as file:
            print(refusal, file=file)
    sys.exit(accepted < len(commands))


if __name__ == "__main__":
    main(*sys.argv[1:])
