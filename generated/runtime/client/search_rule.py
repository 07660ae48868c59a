"""The rule of a search: from the probes so far, the next concurrency to probe and each tier's answer.

It climbs until a limit is missed or throughput stops growing, closes in on that limit, and then looks for the knee or
peak of throughput below it. Curves are drawn on log scales, and only to choose probes: an answer is always measured.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor, inf, log, log2, sqrt
from typing import Literal, NamedTuple

Tier = Mapping[str, float]
Outcome = Literal["found", "nothing passes", "nothing fails", "plateau"]

PROBES_PER_TIER = 10
PROBES_TO_CLOSE_IN = 6
PRECISION = 1.1
# Twice the concurrency must give 3% more throughput, or the lower one is better.
TIE_SLOPE = log2(1.03)
# Between probes closer than this ratio, noise hides the trend.
TREND_SPAN = 1.5
# How many times its limit a TTFT may be, and still be a bump: above a pass, and at the start, where it varies most.
NARROW_MISS = 1.5
MISS_AT_START = 5.0
# Above this concurrency, a probe takes too long to spend on a doubt.
CHEAP_CONC = 32


@dataclass(frozen=True)
class Probe:
    conc: int
    # None meets no limit, and a throughput of None meets no tier.
    figures: Mapping[str, float | None]


class Answer(NamedTuple):
    # None while the tier is open.
    outcome: Outcome | None
    conc: int | None


def misses(probe: Probe, tier: Tier) -> list[str]:
    """The limits that the probe does not meet. One with no throughput misses that, if nothing else."""
    missed = [name for name in tier if _strain(probe, tier, name) > 1]
    return missed or ([] if _throughput(probe) else ["throughput"])


def decide(low: int, high: int, tiers: Sequence[Tier], probes: Sequence[Probe]) -> tuple[int | None, list[Answer]]:
    """The next concurrency to probe, or None when every tier is settled, and the answer for each tier so far."""
    ladder = sorted({one.conc: one for one in probes if low <= one.conc <= high}.values(), key=lambda one: one.conc)
    wanted, answers = None, []
    for number, tier in enumerate(tiers, 1):
        step = _step(low, high, tier, ladder, spare=number * PROBES_PER_TIER - len(ladder))
        best = max((probe for probe in ladder if not misses(probe, tier)), key=_merit, default=None)
        answers.append(Answer(None if isinstance(step, int) else step, best.conc if best else None))
        if wanted is None and isinstance(step, int):
            wanted = step
    return wanted, answers


def _step(low: int, high: int, tier: Tier, ladder: list[Probe], spare: int) -> int | Outcome:
    passing = [probe for probe in ladder if not misses(probe, tier)]
    if not passing:
        if not ladder or ladder[0].conc > low:
            return low
        return _past_bump(high, tier, ladder, MISS_AT_START, spare) or "nothing passes"

    best, top = max(passing, key=_merit), passing[-1]
    failing = [probe for probe in ladder if probe.conc > top.conc]
    if top.conc < best.conc * TREND_SPAN and top.conc < high:
        if not failing:
            return _climb(high, tier, ladder, spare)
        if failing[-1].conc <= CHEAP_CONC and (conc := _past_bump(high, tier, failing, NARROW_MISS, spare)):
            return conc
        if conc := _close_in(tier, top, failing[0], spare):
            return conc
    if spare > 0 and (conc := _peak(low, ladder, best, top)):
        return conc
    if top.conc > best.conc * PRECISION**2:
        return "plateau"
    return "found" if failing else "nothing fails"


def _climb(high: int, tier: Tier, ladder: list[Probe], spare: int) -> int:
    """A step up from the highest probe: long while throughput scales, and not far past where a limit is expected."""
    top = ladder[-1]
    aim = top.conc * min(8.0 if top.conc <= 8 else 4.0, max(2.0, _reach(spare - 1)))
    if before := _apart(ladder, top, -1):
        if _slope(before, top) < 0.4:
            aim = top.conc * 2.0
        aim = min(aim, max(top.conc * TREND_SPAN, _crossing(tier, before, top) * PRECISION))
    if aim * PRECISION < high:
        return ceil(aim)
    return high


def _past_bump(high: int, tier: Tier, failing: list[Probe], widest_miss: float, spare: int) -> int | None:
    """A probe beyond misses on TTFT alone, which wanders up and down until requests begin to queue."""
    last = failing[-1]
    if last.conc == high or spare <= PROBES_TO_CLOSE_IN:
        return None
    if not all(name.startswith("ttftMs") for probe in failing for name in misses(probe, tier)):
        return None
    strains = [max(_strain(probe, tier, name) for name in tier) for probe in failing]
    if max(strains) > widest_miss or (last.conc > 4 and strains[-1] > min(strains) * PRECISION):
        return None
    return min(high, last.conc * (4 if last.conc < 4 or strains[-1] > NARROW_MISS else 2))


def _close_in(tier: Tier, passed: Probe, failed: Probe, spare: int) -> int | None:
    """A probe near the expected limit, but never so far off centre that bisection could not finish in time."""
    lo, hi = passed.conc, failed.conc
    if hi - 1 <= lo * PRECISION:
        return None
    aim = _crossing(tier, passed, failed)
    reach = _reach(spare - 1)
    if aim >= hi or (hi - 1) / lo > reach**2:
        aim = sqrt(lo * hi)
    else:
        # Either verdict on a probe a tenth from one end may settle the tier.
        aim = max(min(aim * 0.98, ceil((hi - 1) / PRECISION)), lo * PRECISION + 1)
        aim = min(max(aim, ceil((hi - 1) / reach)), lo * reach + 1)
    return _inside(passed, failed, floor(aim))


def _peak(low: int, ladder: list[Probe], best: Probe, top: Probe) -> int | None:
    """A probe between two others, or below them all, where more is promised than the best one gave."""
    curve = [probe for probe in ladder if _throughput(probe)]
    if best is ladder[0] and best.conc > low * PRECISION and best is not top:
        return max(low, best.conc // 4)
    hopes = [hope for left, right in pairwise(curve) if right.conc <= top.conc for hope in _hopes(curve, left, right)]
    taken = {probe.conc for probe in ladder}
    for merit, conc in sorted(hopes, reverse=True):
        # Noise alone promises small gains, and those are worth only a cheaper probe than the best one.
        if conc not in taken and merit > _merit(best) * (1.0 if conc < best.conc else 1.01):
            return conc
    return None


def _hopes(curve: list[Probe], left: Probe, right: Probe) -> Iterator[tuple[float, int]]:
    """The merit and concurrency where the trends on the two sides of a gap meet, if they meet above it."""
    span = right.conc / left.conc
    before, after, across = _apart(curve, left, -1), _apart(curve, right, 1), _slope(left, right)
    rise = _slope(before, left) if before else 1.0
    # With nothing measured beyond it, a wide and level gap may hide a rise and a fall.
    fall = _slope(right, after) if after else min(0.0, 2 * across - 0.2 * log2(span))
    if right.conc - 1 <= left.conc * PRECISION or not rise > across > fall:
        return
    apex = left.conc * span ** ((across - fall) / (rise - fall))
    apex = max(min(apex, right.conc / PRECISION), left.conc * PRECISION)
    for conc in (_inside(left, right, floor(apex)), _inside(left, right, ceil(apex))):
        lines = ((left, rise), (right, fall))
        yield min(_merit(end) * (conc / end.conc) ** (slope - TIE_SLOPE) for end, slope in lines), conc


def _reach(probes: int) -> float:
    """The widest ratio that so many bisections narrow to the precision."""
    return float(PRECISION ** (2 ** min(probes, 8)))


def _inside(lower: Probe, upper: Probe, conc: int) -> int:
    return min(max(conc, lower.conc + 1), upper.conc - 1)


def _crossing(tier: Tier, lower: Probe, upper: Probe) -> float:
    """The concurrency at which the line through two probes first reaches a limit."""
    crossings = [inf]
    for name in tier:
        start, end = _strain(lower, tier, name), _strain(upper, tier, name)
        if 0 < start < end < inf:
            crossings.append(lower.conc * (upper.conc / lower.conc) ** min(log(start) / log(start / end), 20))
    return min(crossings)


def _strain(probe: Probe, tier: Tier, name: str) -> float:
    """How near a figure is to its limit: 1 at the limit, and more beyond it."""
    figure = probe.figures.get(name)
    if figure is None:
        return inf
    used, allowed = (tier[name], figure) if name.startswith("tokensPerUser") else (figure, tier[name])
    if allowed > 0:
        return used / allowed
    return inf if used > 0 else 0.0


def _apart(ladder: list[Probe], probe: Probe, direction: Literal[-1, 1]) -> Probe | None:
    """The nearest probe below or above this one that is far enough away to show a trend."""
    far = (one for one in ladder[::direction] if (one.conc / probe.conc) ** direction >= TREND_SPAN - 1e-9)
    return next(filter(_throughput, far), None)


def _throughput(probe: Probe) -> float:
    return probe.figures.get("throughput") or 0.0


def _merit(probe: Probe) -> float:
    return float(_throughput(probe) / probe.conc**TIE_SLOPE)


def _slope(lower: Probe, upper: Probe) -> float:
    """1 where throughput grows in proportion to concurrency, and 0 where it is flat."""
    return log(_throughput(upper) / _throughput(lower)) / log(upper.conc / lower.conc)
