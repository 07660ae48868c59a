"""Brings search.json up to date with the probes so far, and prints the next concurrency, or nothing at the end.

usage: search.py STAGE RESULTS_FOLDER
"""

import json
import os
from pathlib import Path

import figures
from command import Failure, JsonObject, note, read_object, run, write_object
from search_rule import Answer, Probe, Tier, decide, misses

LOGS = Path(os.environ["LOG_DIR"])
LOW, HIGH = int(os.environ["SEARCH_FROM"]), int(os.environ["CONC_LIST"])
TIERS: list[Tier] = json.loads(os.environ["SEARCH_MEET"])
NAMES = {name for tier in TIERS for name in tier}


def own_outcomes(stage: str) -> list[JsonObject]:
    file, part = LOGS / "outcomes.jsonl", os.environ.get("RESULT_PART")
    outcomes = map(json.loads, file.read_bytes().splitlines() if file.exists() else [])
    return [each for each in outcomes if (each["stage"], each.get("part")) == (stage, part)]


def measure(outcome: JsonObject) -> figures.Figures:
    if outcome["status"] == "overloaded":
        return dict.fromkeys(["throughput", *NAMES])
    if outcome["stage"] == "fixedSeq":
        found = figures.of_fixed_sequences(LOGS / outcome["file"])
    else:
        found = figures.of_replay(LOGS / outcome["hashed"], {float(name.partition(".p")[2] or 50) for name in NAMES})
    if absent := sorted(NAMES - set(found)):
        raise Failure(f"The client did not report {', '.join(absent)}, so the objectives cannot be judged.")
    return found


def shortfall(probe: Probe, tier: Tier) -> str:
    def describe(name: str) -> str:
        value, side = probe.figures[name], "under" if name.startswith("tokensPerUser") else "over"
        return f"{name} is {value:.6g}, {side} {tier[name]:.15g}" if value is not None else "too many requests failed"

    return f"At {probe.conc}, {' and '.join(dict.fromkeys(map(describe, misses(probe, tier))))}."


def note_verdicts(probe: Probe) -> None:
    for number, tier in enumerate(TIERS, 1):
        which = f"the objectives of tier {number}" if len(TIERS) > 1 else "the objectives"
        note(
            f"The probe missed {which}. {shortfall(probe, tier)}" if misses(probe, tier) else f"The probe met {which}."
        )


def explain(answer: Answer, tier: Tier, probes: list[Probe]) -> str:
    ladder = sorted(probes, key=lambda probe: probe.conc)
    missed = [shortfall(each, tier) for each in ladder if each.conc > (answer.conc or 0) and misses(each, tier)]
    if answer.outcome == "nothing passes":
        return f"No concurrency meets the objectives. {missed[0]} Relax them{', or start lower' if LOW > 1 else ''}."
    best = f"Concurrency {answer.conc} has the most throughput that meets the objectives."
    if answer.outcome == "nothing fails":
        return f"{best} They hold up to the bound of {HIGH}, so raise that to look further."
    if answer.outcome == "plateau":
        return f"Concurrency {answer.conc} meets the objectives, and more load adds almost no throughput."
    return " ".join([best, *missed[:1]])


def main(stage: str, folder: str) -> int | None:
    file = Path(folder, "search.json")
    known = [{**each, "earlier": True} for each in json.loads(os.environ.get("SEARCH_KNOWN", "[]"))]
    seen = {each["conc"]: each for each in (read_object(file)["probes"] if file.exists() else known)}
    for outcome in own_outcomes(stage):
        if outcome["conc"] not in seen:
            seen[outcome["conc"]] = {"conc": outcome["conc"], "figures": measure(outcome)}
            note_verdicts(Probe(**seen[outcome["conc"]]))
    probes = [Probe(each["conc"], each["figures"]) for each in seen.values()]
    following, answers = decide(LOW, HIGH, TIERS, probes)
    record = {
        "next": following,
        "tiers": [
            {
                "conc": each.conc,
                **({"outcome": each.outcome, "why": explain(each, tier, probes)} if each.outcome else {}),
            }
            for each, tier in zip(answers, TIERS, strict=True)
        ],
        "probes": [{**seen[each.conc], "meets": [not misses(each, tier) for tier in TIERS]} for each in probes],
    }
    if following is None and all(each.figures["throughput"] is None for each in probes):
        last = "".join(f" At {each['conc']}: {each['cause']}" for each in own_outcomes(stage)[-1:])
        raise Failure(f"Too many requests failed in every probe, so the search measured nothing.{last}")
    write_object(file, record)
    if following is None:
        for each, tier in zip(answers, TIERS, strict=True):
            note(f"The search ends as '{each.outcome}'. {explain(each, tier, probes)}")
    return following


if __name__ == "__main__":
    run(main)
