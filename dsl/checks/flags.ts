import { layoutCall, runsStockBuild } from '../engines/checking.js';
import type { Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { oneGpu } from '../engines/lowering.js';
import { error, type Finding, note, warning } from '../finding.js';
import type { Flag, ImageCatalogue } from '../flags/catalogue.js';
import { type ImageFlags, imageFlags } from '../flags/image-flags.js';
import { splitFlag } from '../flags/names.js';
import { wrapperOf } from '../frontends/index.js';
import { withAliasResolved } from '../launch/paths.js';
import type { Deployment, Role } from '../schema/deployment.js';
import type { Json } from '../schema/values.js';

/** Whether something between the recipe and the engine takes the flag for itself. */
const isLaunchersOwn = (deployment: Deployment, spelling: string): boolean | undefined =>
  engines[deployment.engine].launcherFlags?.includes(spelling) || wrapperOf(deployment)?.takesFlag(spelling);

/** What a flag takes, if this value is not that. */
function expectation({ type, list, choices }: Flag, value: Json): string | undefined {
  if (type === 'switch' || type === 'negatable') return value === true ? undefined : 'no value';
  if (type === 'any' && !choices) return undefined;
  if (value === true) return 'a value';
  if (Array.isArray(value) && value.length > 1 && !list && type !== 'json') return 'one value';
  const items: readonly Json[] = Array.isArray(value) ? value : [value];
  if (choices && !items.every((item) => choices.includes(String(item)))) return `one of ${choices.join(', ')}`;
  if (type === 'int' && !items.every((item) => Number.isInteger(item) || /^[-+]?[\d_]+$/.test(String(item))))
    return 'a whole number';
  if (type === 'number' && items.some((item) => Number.isNaN(Number(item)) && !/^-?inf$/.test(String(item))))
    return 'a number';
  return undefined;
}

function judge(known: ImageFlags, flag: string, value: Json): Finding | undefined {
  const [spelling, path] = splitFlag(flag);
  const verdict = known.flag(spelling);
  if (typeof verdict === 'string') return warning('unknown-flag', flag, verdict);
  const expected = path ? [] : verdict.map((definition) => expectation(definition, value));
  if (expected.length === 0 || expected.includes(undefined)) return undefined;
  if (expected[0] === 'no value' && /^(true|false)$/i.test(String(value))) {
    const remedy = `Write ${String(value).toLowerCase()} without quotes.`;
    return error(
      'flag-value',
      flag,
      `${flag} is a switch, so the engine refuses the text "${String(value)}" after it.`,
      remedy,
    );
  }
  // Without a catalogue, the image may be newer than any choice that is known.
  if (!known.isExact) return undefined;
  return warning(
    'flag-value',
    flag,
    `In ${known.label}, ${flag} takes ${expected[0]}, not ${JSON.stringify(value)}. Change the value.`,
  );
}

/** The call that lowers to this flag. Its user never wrote the flag, so advice on its spelling would mislead. */
function callBehind(allocation: Subject, role: Role, image: string | undefined, flag: string): string | undefined {
  const { engine, speculation } = allocation.deployment;
  const intent = { role: role.name, image };
  if (flag in engines[engine].lower({ ...intent, layout: role.layout }).flags) return layoutCall(allocation);
  return flag in engines[engine].lower({ ...intent, layout: oneGpu, speculation }).flags ? 'speculate' : undefined;
}

function missingFeature(known: ImageFlags, role: Role, flag: string, call: string, isCertain: boolean): Finding {
  const feature = call === 'speculate' ? 'speculation' : 'layout';
  return (isCertain ? error : warning)(
    'missing-feature',
    call,
    `${role.name}'s ${feature} needs the flag ${flag}, which ${known.label} lacks, so the engine will not start.`,
    known.history?.(flag) ?? '',
    `Use an image that has it, or another ${feature}.`,
  );
}

export function* engineFlags(allocation: Subject, catalogues: readonly ImageCatalogue[] = []): Iterable<Finding> {
  const { deployment } = allocation;
  const engine = engines[deployment.engine];
  // No --help lists the keys of a file.
  if (engine.flagStyle === 'file') return;
  for (const { role, env } of allocation.servers) {
    const image = role.image && withAliasResolved(allocation, role.image);
    const known = imageFlags(deployment.engine, image, catalogues);
    if (!known) continue;
    if (!known.isExact && image) {
      const remedy = 'For a full check, save its catalogue with `benchsmith flags`.';
      yield note(
        'unchecked-flags',
        'image',
        `${image} is no catalogued release, so only misspellings are caught.`,
        remedy,
      );
    }
    yield* engine.checkImage?.(known, image, deployment) ?? [];
    const isSaved = catalogues.some((catalogue) => catalogue.image === image);
    const isCertain = isSaved ? !deployment.setupScript : runsStockBuild(allocation, role);
    for (const [flag, value] of Object.entries(role.flags)) {
      // These two never reach the command line.
      if (value === false || value === null || isLaunchersOwn(deployment, splitFlag(flag)[0])) continue;
      const finding = judge(known, flag, value);
      const call = finding?.code === 'unknown-flag' && known.isExact && callBehind(allocation, role, image, flag);
      if (call) yield missingFeature(known, role, flag, call, isCertain);
      else if (finding) yield finding;
    }
    for (const name of Object.keys(env)) {
      const problem = known.variable(name);
      if (problem) yield warning('unread-variable', name, problem);
    }
  }
}

export function* invalidJson(allocation: Subject): Iterable<Finding> {
  if (engines[allocation.deployment.engine].flagStyle === 'file') return;
  for (const [flag, value] of allocation.deployment.roles.flatMap(({ flags }) => Object.entries(flags))) {
    // A Jinja template starts with a brace too.
    if (typeof value !== 'string' || !/^\s*\{(?![{%#])/.test(value) || /template$/.test(flag)) continue;
    try {
      // Python also reads these words, and vLLM sizes such as 80g.
      JSON.parse(value.replace(/\b(NaN|Infinity|[\d.]+[kmgt])\b/gi, '0'));
    } catch {
      yield error(
        'invalid-json',
        flag,
        `${flag} is not valid JSON, so the engine will not start. Write it as an object, not as text.`,
      );
    }
  }
}

/** They come last on the command line, and no check or label reads them. */
export function* hiddenArguments({ deployment: { engine, roles } }: Subject): Iterable<Finding> {
  const isSetting = (word: string): boolean =>
    engines[engine].flagStyle === 'command' || /^--(\w+_parallel|[tep]p)_size\b/.test(word);
  const word = roles.flatMap(({ extraArgs = [] }) => extraArgs).find(isSetting);
  if (word === undefined) return;
  yield error(
    'extra-args',
    'role',
    `extraArgs would pass ${word} unseen by the checks and the labels.`,
    'Use the layout or .flags().',
  );
}
