/**
 * What a section shows first, of the rows that pass the filters. The page holds the source of these functions, so each
 * may use nothing but its arguments.
 */

/** One mark of a chart. `id` is its entry, and `line` the curve or the row of the chart that it is on. */
export interface Datum {
  readonly id: number;
  readonly line: string;
}

export type Figure = 'throughput' | 'interactivity' | 'latency' | 'ttft';

/** One dot of the charts. `curve` names the part of its line that one set of settings produced. */
export interface PointDatum extends Datum, Partial<Record<Figure | `${Figure}${'Low' | 'High'}`, number>> {
  readonly curve: string;
  readonly hardware: string;
  readonly baseline: boolean;
  readonly conc: number;
  readonly throughput: number;
  readonly joules?: number;
}

export interface Focus {
  /** To draw. */
  readonly rows: readonly (Datum & { readonly onFrontier?: boolean })[];
  /** The lines that are shown by name, in order. */
  readonly named: readonly string[];
  /** The number of the others. */
  readonly rest: number;
  /** What the chart's signals are to be. */
  readonly signals?: Readonly<Record<string, unknown>>;
}

export interface Room {
  /** Up to this many lines are all shown. */
  readonly few: number;
  /** No more than this many can be told apart. */
  readonly most: number;
}

/** Names the curves that touch some hardware's frontier of throughput and interactivity, from its left end. */
function focusOnFrontier(rows: readonly PointDatum[], { few, most }: Room, withRest: boolean): Focus {
  const own = rows.filter(({ baseline }) => !baseline);
  function frontierOf(figure: 'interactivity' | 'latency', better: 1 | -1): Set<PointDatum> {
    const best = new Map<string, number>();
    const sorted = own
      .filter((row) => row[figure] !== undefined)
      .sort((a, b) => better * (b[figure]! - a[figure]!) || b.throughput - a.throughput);
    return new Set(
      sorted.filter(
        ({ hardware, throughput }) => throughput > (best.get(hardware) ?? 0) && best.set(hardware, throughput),
      ),
    );
  }
  const [frontier, latencyFrontier] = [frontierOf('interactivity', 1), frontierOf('latency', -1)];
  const linesOf = (some: Iterable<Datum>): string[] => [...new Set([...some].map(({ line }) => line))];
  const [all, earlier] = [linesOf(own), linesOf(rows.filter(({ baseline }) => baseline))];
  // Requests for one token each have no interactivity.
  const leading = [...(frontier.size > 0 ? frontier : latencyFrontier)].reverse();
  const weight = (line: string): number => leading.filter((row) => row.line === line).length;
  const heaviest = linesOf(leading).sort((a, b) => weight(b) - weight(a));
  const named = all.length <= few ? all : linesOf(leading).filter((line) => heaviest.indexOf(line) < most);

  // A number goes beside a point only where it would not cover the last one.
  const [width, height] = [leading.at(-1)?.interactivity ?? 1, Math.max(...leading.map((row) => row.throughput))];
  const numbered: PointDatum[] = [];
  const apart = (a: PointDatum, b: PointDatum): boolean =>
    Math.abs(a.interactivity! - b.interactivity!) > width / 30 || Math.abs(a.throughput - b.throughput) > height / 25;
  for (const row of frontier) if (numbered.every((other) => apart(row, other))) numbered.push(row);

  const marked = rows.map((row) => ({
    ...row,
    named: named.includes(row.line) || (row.baseline && earlier.length <= few),
    onFrontier: frontier.has(row),
    onLatencyFrontier: latencyFrontier.has(row),
    numbered: numbered.includes(row),
    faint: all.length > few && !frontier.has(row),
    asked: withRest,
  }));
  return {
    rows: marked.filter((row) => withRest || row.named || row.onFrontier || row.onLatencyFrontier),
    named,
    rest: all.length - named.length,
    signals: { named, crowded: all.length > few },
  };
}

/** Keeps the first lines of rows that are in order. Without `rank`, a chart would order lines by when it first saw them. */
function focusOnFirst(rows: readonly Datum[], { few }: Room, withRest: boolean): Focus {
  const all = [...new Set(rows.map(({ line }) => line))];
  const named = all.slice(0, few);
  return {
    rows: rows.filter(({ line }) => withRest || named.includes(line)).map((row, rank) => ({ ...row, rank })),
    named,
    rest: all.length - named.length,
  };
}

export const focuses = { frontier: focusOnFrontier, first: focusOnFirst };
