// A master config lists no evals. InferenceX chooses them by a rule, from the rows that its entries make.
import { groupBy } from '../../dsl/data.js';
import { markEvals } from '../../dsl/inferencex/eval-marks.js';
import type { Row } from '../../dsl/inferencex/row.js';
import { call } from '../translate/setting.js';
import type { Imported } from '../translate/translate.js';
import type { MasterEntry } from './entries.js';

function rowsOf({ config, scenario, point, conc, workers, recipe }: MasterEntry): Row[] {
  const { scenarios, ...serving } = config;
  const { 'conc-list': list, 'conc-start': start, 'conc-end': end, ...labels } = point;
  const row = {
    ...serving,
    ...labels,
    ...(config.multinode ? { prefill: workers.prefill ?? workers.agg } : { 'dp-attn': workers.agg?.['dp-attn'] }),
    isl: scenario.isl,
    osl: scenario.osl,
    'scenario-type': scenario.name,
    'srt-recipe': JSON.stringify(recipe),
  };
  const batches = config.multinode && scenario.isl ? [conc] : conc;
  return batches.map((batch) => ({ ...row, conc: batch }) as unknown as Row);
}

/** Adds GSM8K to the benchmarks that InferenceX evaluates, at the concurrencies that it does. */
export function withEvals(benchmarks: readonly Imported[]): Imported[] {
  const rows = benchmarks.flatMap((one) =>
    (one.source.entry ? rowsOf(one.source.entry) : []).map((row) => ({ one, row })),
  );
  const marks = markEvals(
    rows.map(({ row }) => row),
    'highest',
    true,
  );
  const chosen = groupBy(marks, ([index]) => rows[index]!.one);
  return benchmarks.map((one) => {
    const levels = chosen
      .get(one)
      ?.map(([, conc]) => conc)
      .sort((a, b) => a - b);
    if (!levels) return one;
    const conc = levels.length > 1 ? levels : levels.find((level) => level !== Math.max(...one.traits.conc));
    return { ...one, settings: [...one.settings, call('eval', ['gsm8k', { conc }].slice(0, conc ? 2 : 1))] };
  });
}
