// InferenceX's own client scripts, which do not run without its workflow's variables, as the workloads that set those.
import { z } from 'zod';
import { concurrencies } from '../../dsl/builder/options.js';
import { officialSettings } from '../../dsl/clients/agentic.js';
import { omit } from '../../dsl/flags/flag-set.js';
import { containerPaths } from '../../dsl/launch/paths.js';
import { lengthsName } from '../../dsl/resolve/labels.js';
import { agenticPace, fixedSeqDefaults } from '../../dsl/resolve/workload.js';
import { count, type Env, name } from '../../dsl/schema/values.js';
import type { Fields } from '../../dsl/srt/fields.js';
import { type ClientScript, isLaunchersOwn } from '../master/client-scripts.js';
import type { Source } from '../sources.js';
import type { FrontendFacts } from './frontend.js';
import { call, type Workload } from './setting.js';

const whole = z.coerce.number().pipe(count);
const yesOrNo = z.stringbool({ truthy: ['true', '1'], falsy: ['false', '0'] });
const unless = <T>(value: T, usual: T): T | undefined => (value === usual ? undefined : value);

/** The client's variables. What is not taken stays with the client. */
class Variables {
  constructor(
    readonly fields: Fields,
    public rest: Env,
  ) {}

  take<T>(variable: string, schema: z.ZodType<T>): T | undefined {
    const value = this.rest[variable];
    this.rest = omit(this.rest, (other) => other === variable) as Env;
    return value === undefined ? undefined : this.fields.check(`benchmark.env.${variable}`, schema, value);
  }

  dropIf(variable: string, value: string): void {
    if (this.rest[variable] === value) this.take(variable, z.string());
  }

  /** The variable changes the measurement, and no call can say so. */
  lose(variable: string, remedy: string): void {
    const value = this.take(variable, z.string());
    if (value)
      this.fields.warn('field-dropped', 'benchmark.env', `is ${value}, and is left out. ${remedy}`, [variable]);
  }
}

function statedConc(env: Variables): number[] | undefined {
  const numbers = z.string().transform((list) => list.trim().split(/\s+/).map(Number));
  const [list, one] = ['CONC_LIST', 'CONC'].map((variable) => env.take(variable, numbers.pipe(concurrencies)));
  return list ?? one;
}

function guessedConc(fields: Fields, { recipe, file }: Source): number[] {
  const [, named = 1] =
    /(?:^|[-_/])c(?:onc)?([1-9]\d{0,3})(?![a-z\d])/.exec(`${recipe.name} ${file.replace(/.*[/\\]/, '/')}`) ?? [];
  const complaint = `names no concurrency, and no master entry gives one. It is imported at ${named}: set .conc(), or give --master.`;
  fields.warn('guessed-concurrency', 'benchmark', complaint);
  return [Number(named)];
}

function fixedSeq(env: Variables, script: ClientScript, { entry }: Source): Workload {
  const lengthOf = (variable: string, labelled?: number): number =>
    env.take(variable, whole) ??
    labelled ??
    env.fields.refuse(
      `benchmark.env.${variable}`,
      'is missing. Add it, or give --master the config that names the recipe.',
    );
  const [isl, osl] = [lengthOf('ISL', entry?.scenario.isl), lengthOf('OSL', entry?.scenario.osl)];
  // eslint-disable-next-line no-restricted-syntax -- the load generator's other name for its completions backend
  const backend = env.take('CLIENT_BACKEND', z.enum(['openai', 'vllm', 'openai-chat']));
  // On one node, InferenceX's launcher applies the template only to speculative runs.
  const usualTemplate = script.isMultinode || (entry?.point['spec-decoding'] ?? 'none') !== 'none';
  const isChat = backend === 'openai-chat';
  if (isChat && env.rest.USE_CHAT_TEMPLATE === 'true')
    env.lose('USE_CHAT_TEMPLATE', 'The server applies the template.');
  const hasTemplate = env.take('USE_CHAT_TEMPLATE', yesOrNo) ?? usualTemplate;
  const options = {
    rangeRatio: unless(env.take('RANDOM_RANGE_RATIO', z.coerce.number().gt(0).max(1)), fixedSeqDefaults.rangeRatio),
    backend: isChat ? backend : undefined,
    chatTemplate: isChat ? undefined : unless(hasTemplate, true),
    trustRemoteCode: unless(script.trustsRemoteCode, true),
  };
  env.dropIf('TOKENIZER', containerPaths.model);
  env.lose('NUM_PROMPTS', 'Set promptsPerConc or minPrompts in .fixedSeq().');
  return { settings: [call('fixedSeq', [isl, osl, options])], title: lengthsName(isl, osl), isl, osl };
}

const convAware = 'AIPERF_USE_DYNAMO_CONV_AWARE_ROUTING';

function agentic(env: Variables, frontend: FrontendFacts): Workload {
  const { affinitySwitch = '', hasInfra } = frontend;
  const hasAffinity = env.take(affinitySwitch, yesOrNo);
  // The script's own default, where nothing turns it off.
  if (hasInfra && !hasAffinity) env.rest = { [convAware]: '1', ...env.rest };
  for (const [variable, value] of Object.entries(officialSettings)) env.dropIf(variable, value);
  const fast = env.take('AIPERF_EXPERIMENTAL_FAST', yesOrNo) ?? false;
  const pace = {
    durationSeconds: env.take('DURATION', whole),
    warmupsPerLane: env.take('AIPERF_WARMUP_REQUESTS_PER_LANE', z.coerce.number().int().nonnegative()),
  };
  const usual = agenticPace(false);
  const corpus = env.take('WEKA_LOADER_OVERRIDE', name);
  const options = {
    // Fast mode overrules both.
    ...(fast
      ? { fast }
      : {
          durationSeconds: unless(pace.durationSeconds, usual.durationSeconds),
          warmupsPerLane: unless(pace.warmupsPerLane, usual.warmupsPerLane),
        }),
    traces: corpus && { corpus },
    sessionAffinity: affinitySwitch && !hasAffinity ? false : undefined,
  };
  return { settings: [call('agentic', [options])], title: 'agentic' };
}

export function translateScript(
  fields: Fields,
  script: ClientScript,
  given: { env: Env; conc?: number[]; source: Source; frontend: FrontendFacts },
): Workload {
  const { source } = given;
  const env = new Variables(fields, given.env);
  // srtctl reads this only for its own client.
  for (const field of ['command', 'use_chat_template']) fields.set(`benchmark.${field}`, undefined);
  const own = statedConc(env);
  const conc = given.conc ?? own;
  const workload = script.kind === 'agentic' ? agentic(env, given.frontend) : fixedSeq(env, script, source);
  if (!source.entry && env.rest.KV_OFFLOADING === 'dram')
    env.lose('KV_OFFLOADING', 'Add .offload(), or give --master.');
  for (const variable of ['RUN_EVAL', 'EVAL_ONLY'])
    if (env.rest[variable] === 'true') env.lose(variable, "Add .eval('gsm8k').");
  const levels = conc ?? source.entry?.conc ?? guessedConc(fields, source);
  return {
    ...workload,
    settings: [...workload.settings, call('conc', [levels])],
    conc: levels,
    modelId: given.env.MODEL,
    offloading: given.env.KV_OFFLOADING,
    env: omit(env.rest, isLaunchersOwn) as Env,
  };
}
