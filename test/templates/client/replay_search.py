"""Runs the search's rule against a curve, and finds the true answers by trying every concurrency."""

import json
import random
import sys
from bisect import bisect_right
from math import log

from search_rule import Probe, decide


def figures_at(rungs, conc):
    """Interpolated on log scales, or linearly from or to zero."""
    at = bisect_right([rung["conc"] for rung in rungs], conc) - 1
    if rungs[at]["conc"] == conc:
        return rungs[at]["figures"]
    left, right = rungs[at : at + 2]
    share = log(conc / left["conc"]) / log(right["conc"] / left["conc"])

    def between(start, end):
        if start is None or end is None:
            return None
        return start * (end / start) ** share if start and end else start + (end - start) * share

    return {name: between(value, right["figures"][name]) for name, value in left["figures"].items()}


def meets(figures, tier):
    return bool(figures["throughput"]) and all(
        figures[name] is not None and (figures[name] >= limit if "PerUser" in name else figures[name] <= limit)
        for name, limit in tier.items()
    )


def replay(rungs, low, high, searches):
    curve = {conc: figures_at(rungs, conc) for conc in range(low, high + 1)}
    return [search(curve, low, high, **each) for each in searches]


def search(curve, low, high, tiers, known=(), noise=0, seed=0):
    jitter = random.Random(seed)

    def measure(conc):
        return Probe(conc, {name: value and value * jitter.gauss(1, noise) for name, value in curve[conc].items()})

    probes = [measure(conc) for conc in known]
    while (step := decide(low, high, tiers, probes))[0] is not None and len(probes) < 100:
        probes.append(measure(step[0]))

    def judged(tier, outcome, conc):
        passing = {each: figures["throughput"] for each, figures in curve.items() if meets(figures, tier)}
        most = max(passing, key=passing.get, default=None)
        return {
            "outcome": outcome,
            "conc": conc,
            "measuredToPass": any(probe.conc == conc and meets(probe.figures, tier) for probe in probes),
            "most": most,
            "best": max(passing, key=lambda each: passing[each] / 1.03 ** log(each, 2), default=None),
            "share": conc and most and curve[conc]["throughput"] / passing[most],
        }

    answers = [judged(tier, *answer) for tier, answer in zip(tiers, step[1], strict=True)]
    return {"probes": [probe.conc for probe in probes[len(known) :]], "answers": answers}


if __name__ == "__main__":
    json.dump([replay(**each) for each in json.load(sys.stdin)], sys.stdout)
