// What a recipe that calls one of InferenceX's client scripts must look like once ours is called in its place.
import { containerPaths } from '../../dsl/launch/paths.js';
import { type ClientScript, isLaunchersOwn } from '../master/client-scripts.js';
import type { MasterEntry } from '../master/entries.js';
import type { Meaning } from './meaning.js';

type Variables = Record<string, string | number | boolean | undefined>;

const prefix = 'benchmark.env.';
const isOn = (value: Variables[string]): boolean => /^(1|true)$/i.test(String(value));

function sweep(given: Variables, { isMultinode, trustsRemoteCode }: ClientScript, entry?: MasterEntry): Variables {
  const isChat = given.CLIENT_BACKEND === 'openai-chat';
  const speculates = !!entry && entry.point['spec-decoding'] !== 'none';
  return {
    ISL: given.ISL ?? entry?.scenario.isl,
    OSL: given.OSL ?? entry?.scenario.osl,
    RANDOM_RANGE_RATIO: Number(given.RANDOM_RANGE_RATIO ?? 0.8),
    USE_CHAT_TEMPLATE: !isChat && isOn(given.USE_CHAT_TEMPLATE ?? (isMultinode || speculates)),
    CLIENT_BACKEND: isChat ? 'openai-chat' : 'openai',
    TRUST_REMOTE_CODE: trustsRemoteCode,
    TOKENIZER: given.TOKENIZER === containerPaths.model ? undefined : given.TOKENIZER,
    PROMPTS_PER_CONC: 10,
    WARMUPS_PER_CONC: 2,
    REQUEST_RATE: 'inf',
  };
}

function replay(given: Variables, generated: Meaning): Variables {
  const isFast = isOn(given.AIPERF_EXPERIMENTAL_FAST);
  const names = [...Object.keys(given), ...[...generated.keys()].map((field) => field.replace(prefix, ''))];
  const headers = names.filter((name) => /_FROM_CORRELATION_ID$/.test(name));
  // A routing header is sent only if the recipe asks for it, in whichever spelling.
  const sent = headers.map((name) => {
    const ours = generated.get(prefix + name);
    return [name, isOn(ours) === isOn(given[name]) ? ours : (given[name] ?? false)];
  });
  return {
    AIPERF_EXPERIMENTAL_FAST: Number(isFast),
    DURATION: isFast ? 1200 : (given.DURATION ?? 3600),
    AIPERF_WARMUP_REQUESTS_PER_LANE: isFast ? 1 : (given.AIPERF_WARMUP_REQUESTS_PER_LANE ?? 10),
    ...(Object.fromEntries(sent) as Variables),
  };
}

export function underOurScript(
  written: Meaning,
  generated: Meaning,
  script: ClientScript,
  entry?: MasterEntry,
): Meaning {
  const isVariable = ([field]: [string, string]): boolean => field.startsWith(prefix);
  const given = Object.fromEntries(
    [...written].filter(isVariable).map(([field, value]) => [field.slice(prefix.length), value]),
  );
  const stated = written.get('benchmark.concurrencies') ?? given.CONC_LIST ?? given.CONC;
  const expected: Variables = {
    ...Object.fromEntries(Object.entries(given).filter(([name]) => !isLaunchersOwn(name))),
    ...(script.kind === 'agentic' ? replay(given, generated) : sweep(given, script, entry)),
    CONC: undefined,
    CONC_LIST: stated?.trim().replace(/\s+/g, ' ') ?? entry?.conc.join(' '),
  };
  const moved = new Map([...written].filter((one) => !isVariable(one)));
  for (const field of ['command', 'concurrencies', 'use_chat_template']) moved.delete(`benchmark.${field}`);
  for (const [name, value] of Object.entries(expected))
    if (value !== undefined) moved.set(prefix + name, String(value));
  return moved;
}
