import { layoutCall, runsStockBuild } from '../engines/checking.js';
import type { Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { oneGpu } from '../engines/lowering.js';
import { error, type Finding, note, warning } from '../finding.js';
import type { ImageCatalogue } from '../flags/catalogue.js';
import { dashed, objectOf } from '../flags/flag-set.js';
import { type ImageFlags, imageFlags } from '../flags/image-flags.js';
import { judge, judgeVariable } from '../flags/judge.js';
import { splitFlag } from '../flags/names.js';
import { frontends, isDirect, wrapperOf } from '../frontends/index.js';
import { withAliasResolved } from '../launch/paths.js';
import type { Role } from '../schema/deployment.js';

/** Wrapped workers parse the engine's flags, and not those of the API server that they replace. */
function apiFlag(known: ImageFlags, { deployment }: Subject, flag: string): Finding | undefined {
  const wrapper = wrapperOf(deployment);
  const definitions = wrapper ? known.flag(splitFlag(flag)[0]) : '';
  if (typeof definitions === 'string' || !definitions[0] || !definitions.every(({ apiOnly }) => apiOnly)) return;
  const engine = engines[deployment.engine];
  return warning(
    'unknown-flag',
    flag,
    `${flag} is a flag of ${engine.title}'s API server, which a ${wrapper?.title} worker lacks, so the worker exits at once.`,
    'Remove it.',
    /tool.(call.parser|choice)/.test(flag) ? wrapper!.toolParserRemedy(engine) : '',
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
  for (const { role, env, flags, spelling } of allocation.servers) {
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
    const wrapperTakes = wrapperOf(deployment)?.takesFlags(allocation, role);
    const isLaunchersOwn = (name: string): unknown => engine.launcherFlags?.includes(name) || wrapperTakes?.(name);
    for (const [flag, value] of Object.entries(role.flags)) {
      // These two never reach the command line.
      if (value === false || value === null || isLaunchersOwn(splitFlag(flag)[0])) continue;
      const finding = apiFlag(known, allocation, flag) ?? judge(known, flag, value);
      const call = finding?.code === 'unknown-flag' && known.isExact && callBehind(allocation, role, image, flag);
      if (call) yield missingFeature(known, role, flag, call, isCertain);
      else if (finding) yield finding;
    }
    for (const [flag, value] of Object.entries(flags.flags)) {
      if (typeof value !== 'object' && typeof value !== 'string') continue;
      for (const [code, fault] of known.fields?.(engine.canonicalFlag(flag), value) ?? [])
        yield warning(
          code,
          spelling(flag) ?? Object.keys(role.flags).find((each) => each.startsWith(flag)),
          known.label,
          fault,
        );
    }
    for (const [name, value] of Object.entries(env)) {
      const problem = known.variable(name);
      if (problem) yield warning('unread-variable', name, problem);
      const misread = judgeVariable(known.variableForms?.(name) ?? [], known.label, name, value);
      if (misread) yield misread;
    }
  }
}

export function* frontendFlags(subject: Subject): Iterable<Finding> {
  const { deployment, srt } = subject;
  const { parser, srt: inRecipe } = frontends[deployment.frontend.kind];
  const flags = Object.entries(deployment.frontend.flags);
  // A raw type starts another program with these flags.
  const known = flags.length > 0 && !isDirect(deployment) && !objectOf(srt.frontend).type && parser?.(subject);
  if (!known) return;
  for (const [flag, value] of flags) {
    if (value === false || value === null) continue;
    if (inRecipe?.repeatsFlags) {
      for (const item of [value].flat()) yield* [judge(known, flag, item) ?? []].flat();
    } else if (flag.includes('_')) {
      yield warning(
        'unknown-flag',
        flag,
        `${known.label} is given ${flag} as it is written, and takes only dashes.`,
        `Write ${dashed(flag)}.`,
      );
    } else yield* [judge(known, flag, value) ?? []].flat();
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
