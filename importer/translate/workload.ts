import { z } from 'zod';
import { concurrencies } from '../../dsl/builder/options.js';
import { lengthsName } from '../../dsl/resolve/labels.js';
import { nodeChoice } from '../../dsl/schema/deployment.js';
import { fixedSeqSchema } from '../../dsl/schema/stage.js';
import { count, jsonObject, line, name, text } from '../../dsl/schema/values.js';
import type { Fields } from '../../dsl/srt/fields.js';
import { srtctlDefaults } from '../../dsl/srt/keys.js';
import { listedConcurrencies, saBenchFields } from '../../dsl/srt/sa-bench.js';
import { clientScriptOf } from '../master/client-scripts.js';
import type { MasterEntry } from '../master/entries.js';
import type { Source } from '../sources.js';
import { translateScript } from './clients.js';
import type { FrontendFacts } from './frontend.js';
import { call, keys, type Workload } from './setting.js';
import { commented, takeEnv } from './values.js';

const rate = z.preprocess(
  (value) => (/^inf/i.test(String(value)) ? 'inf' : Number(value)),
  fixedSeqSchema.shape.requestRate,
);
const optionSchemas = { ...fixedSeqSchema.shape, requestRate: rate };
const encoderFields = ['custom_tokenizer', 'tokenizer_mode'];
const namesEncoder = (value: unknown): boolean => /deepseek_v4/.test(String(value));

function takeConc(fields: Fields): number[] | undefined {
  const written = fields.take('benchmark.concurrencies', z.preprocess(listedConcurrencies, z.array(count)));
  if (!written?.length) return undefined;
  const distinct = [...new Set(written)];
  if (distinct.length < written.length) {
    fields.warn(
      'repeated-concurrency',
      'benchmark.concurrencies',
      'repeats a value, whose results would overwrite each other. It runs once.',
    );
  }
  return fields.check('benchmark.concurrencies', concurrencies, distinct);
}

/** The shared client cannot do all that sa-bench can, such as read a data set. Such a workload stays with sa-bench. */
function fitsSharedClient(fields: Fields): boolean {
  const benchmark = fields.peek('benchmark');
  return Object.entries(benchmark ?? {}).every(([field, value]) => {
    if (encoderFields.includes(field)) return namesEncoder(value);
    const [, option] = saBenchFields.find(([known]) => known === field) ?? [];
    if (option) return optionSchemas[option].safeParse(value).success;
    return /^(isl|osl|placement|stream_output|colocate_with_frontend)$/.test(field);
  });
}

function fixedSeq(fields: Fields, conc: number[] | undefined): Workload {
  const isl = fields.need('benchmark.isl', count);
  const osl = fields.need('benchmark.osl', count);
  const options = saBenchFields.flatMap(([field, option]) => {
    const value = fields.need<unknown>(`benchmark.${field}`, optionSchemas[option]);
    return value === srtctlDefaults[`benchmark.${field}`] ? [] : [[option, value] as const];
  });
  const hasEncoder = encoderFields.map((field) => fields.take(`benchmark.${field}`, text)).some(Boolean);
  const isEncoderOpen = options.some(([option]) => option === 'chatTemplate');
  return {
    settings: [
      call('fixedSeq', [isl, osl, Object.fromEntries(options)]),
      call('conc', [conc ?? fields.refuse('benchmark.concurrencies', 'is missing. List them, as in 4x8x16.')]),
    ],
    title: lengthsName(isl, osl),
    isl,
    osl,
    conc,
    chatEncoder: hasEncoder ? 'deepseek-v4' : isEncoderOpen ? undefined : null,
  };
}

function custom(fields: Fields, type: string, conc: number[] | undefined, entry?: MasterEntry): Workload {
  const command = fields.take('benchmark.command', text);
  const others = fields.take('benchmark', jsonObject);
  const scenario = entry?.scenario.name ?? (/agentic/.test(command ?? '') ? 'agentic-coding' : undefined);
  // InferenceX hands a command its concurrencies from the master entry.
  const levels = conc ?? entry?.conc;
  return {
    settings: [
      call('custom', [{ type: type === 'custom' && command ? undefined : type, command, scenario, fields: others }]),
      ...(levels ? [call('conc', [levels])] : []),
    ],
    title: scenario === 'agentic-coding' ? 'agentic' : type,
    conc,
  };
}

export function translateWorkload(fields: Fields, source: Source, frontend: FrontendFacts): Workload {
  const env = takeEnv(fields, 'benchmark.env');
  const client = {
    image: fields.take('benchmark.container_image', line),
    node: fields.takeIf('benchmark.placement.node', nodeChoice),
  };
  const type = fields.need('benchmark.type', name);
  const conc = takeConc(fields);
  const script = type === 'custom' && clientScriptOf(fields.peek('benchmark.command'));
  const workload = script
    ? translateScript(fields, script, { env, conc, source, frontend })
    : type === 'sa-bench' && fitsSharedClient(fields)
      ? fixedSeq(fields, conc)
      : custom(fields, type, conc, source.entry);
  return {
    isl: Number(env.ISL) || undefined,
    osl: Number(env.OSL) || undefined,
    ...workload,
    settings: [
      ...keys('client', client),
      ...commented(fields, 'benchmark.env', keys('client', workload.env ?? env, ['env']), 1),
      ...workload.settings,
    ],
  };
}
