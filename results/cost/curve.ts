/** How long one request takes at a concurrency, from how long it took at others. */

export interface Measured {
  readonly conc: number;
  readonly seconds: number;
}

/** On log scales, a server with room to spare has a slope of 0, and a saturated one a slope of 1. */
const usualSlope = 0.5;

const slopeOf = (a: Measured, b: Measured): number => Math.log(b.seconds / a.seconds) / Math.log(b.conc / a.conc);
const along = (from: Measured, slope: number, conc: number): number => from.seconds * (conc / from.conc) ** slope;

/** For one that has no neighbour to compare with. */
export const usualShape = (conc: number): number => conc ** usualSlope;

/** `curve` is in order of concurrency, with one entry for each. */
export function secondsAt(curve: readonly Measured[], conc: number): number {
  const [below, above] = [curve.findLast((each) => each.conc <= conc), curve.find((each) => each.conc >= conc)];
  if (below && above) return below === above ? below.seconds : along(below, slopeOf(below, above), conc);
  const [end, inner] = below ? [below, curve.at(-2)] : [above!, curve[1]];
  const slope = inner ? Math.min(1, Math.max(0, slopeOf(inner, end))) : usualSlope;
  // Curves steepen toward saturation, and flatten toward one user.
  return along(end, inner ? slope + ((below ? 1 : 0) - slope) / 4 : slope, conc);
}
