// InferenceX's launcher makes a throughput run accept a fixed number of drafts. No recipe says so, and it decides the result.
import { engines } from '../../dsl/engines/index.js';
import { leavesOf, valueAt, withValue } from '../../dsl/srt/json.js';
import { literal } from '../emit/literal.js';
import { goldenLength } from '../translate/serving.js';
import { call, type Setting } from '../translate/setting.js';
import type { Imported } from '../translate/translate.js';
import { clientScriptOf } from './client-scripts.js';
import type { MasterEntry } from './entries.js';

/** The earlier launchers are asked by a setting. The later one does it for every speculative replay. */
function isSimulated({ source, facts }: Imported, { settings }: MasterEntry): boolean {
  if (settings.SYNTHETIC_ACCEPTANCE !== undefined) return /^true$/i.test(settings.SYNTHETIC_ACCEPTANCE);
  const script = clientScriptOf(valueAt(source.recipe, ['benchmark', 'command']));
  const { flags, facts: generating } = facts.roles.at(-1)!;
  const isAdaptive = leavesOf(flags).some(
    ([path, on]) => path.at(-1) === 'enable_adaptive_verification' && on === true,
  );
  return script?.kind === 'agentic' && !script.isEarlier && !!generating.speculation && !isAdaptive;
}

/** Gives an eval back the keys of the recipe that simulation replaces, such as its way of rejecting drafts. */
function evalSettings(plain: Imported, simulated: Imported): Setting[] {
  const { roles } = plain.facts;
  return roles.flatMap(({ name, flags, facts }, index) => {
    const replaced = leavesOf(flags)
      .filter(
        ([path, value]) =>
          path.length > 1 &&
          typeof value !== 'object' &&
          facts.acceptance === undefined &&
          valueAt(simulated.facts.roles[index]!.flags, path) !== value,
      )
      .reduce((all, [path, value]) => withValue(all, path, value), {});
    return Object.entries(replaced).map(([flag, value]) => ({
      method: 'evalFlags' as const,
      subject: roles.length > 1 ? name : undefined,
      path: [flag],
      code: `({ evalOnly }) => (evalOnly ? ${literal(value)} : {})`,
    }));
  });
}

/** The benchmark with the acceptance that its entry gives it. `again` translates its recipe with that length. */
export function withAcceptance(plain: Imported, again: (acceptance: number) => Imported): Imported {
  const { entry } = plain.source;
  if (!entry || !isSimulated(plain, entry)) return plain;
  const { roles, model, engine } = plain.facts;
  const stated = entry.settings.SYNTHETIC_ACCEPTANCE_LENGTH;
  const golden = goldenLength(engines[engine], model.relative, roles);
  const length = stated ? Number(stated) : golden;
  const speculates = roles.some(({ facts }) => facts.speculation);
  if (speculates && length !== undefined && length >= 1 && Number.isFinite(length)) {
    const simulated = again(length);
    const settings = [...simulated.settings, ...evalSettings(plain, simulated)];
    if (!model.known || golden === undefined || golden === length) return { ...simulated, settings };
    const [code, reason] = [
      'acceptance-not-golden',
      `${entry.key} simulates ${length}, where the golden length is ${golden}`,
    ];
    const message = `${reason}. It is imported as it runs, with a waiver.`;
    return {
      ...simulated,
      settings: [...settings, call('waive', [reason], code)],
      warnings: [...simulated.warnings, { code, message, place: entry.place }],
    };
  }
  const cause = !speculates
    ? 'its recipe does not speculate'
    : stated
      ? `${stated} is no acceptance length`
      : `${model.id} has no golden length for its drafts. Add one to the model's acceptance, and set simulateAcceptance`;
  const message = `${entry.key} simulates acceptance, which is left out, as ${cause}.`;
  return { ...plain, warnings: [...plain.warnings, { code: 'setting-dropped', message, place: entry.place }] };
}
