import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../dsl/schema/values.js';
import { saBenchEnv } from '../../dsl/srt/sa-bench.js';
import { readEvalMeta } from '../scores/eval-folder.js';
import { listPointFiles } from './logs.js';
import type { Recipe } from './recipe.js';
import type { Step } from './run.js';

/** One run of a client, and the variables that told it what to do. */
export interface ClientCall {
  readonly kind: Step['kind'];
  readonly env: Env;
  /** The id of its stage, if the recipe says. */
  readonly id?: string;
  readonly isGenerated?: boolean;
}

const kindByScript: Readonly<Record<string, Step['kind']>> = {
  fixed_sequence: 'fixedSeq',
  agentic: 'agentic',
  eval: 'eval',
};

/** The calls of our clients in a recipe's command, each with what `env NAME=value` sets for it alone. */
function generatedCalls({ benchmark }: Recipe): ClientCall[] {
  const calls: ClientCall[] = [];
  let own: Record<string, string> = {};
  for (const quoted of benchmark.command?.match(/(?:[^\s'";]+|'[^']*'|"[^"]*")+/g) ?? []) {
    const word = quoted.replace(/'([^']*)'|"([^"]*)"/g, '$1$2');
    const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    const kind = kindByScript[/^\/benchsmith\/srt_(\w+)\.sh$/.exec(word)?.[1] ?? ''];
    if (name) own[name] = value;
    if (!kind) continue;
    const id = benchmark.env.STAGE_IDS?.split(' ')[calls.length];
    calls.push({ kind, env: { ...benchmark.env, ...own }, id, isGenerated: true });
    own = {};
  }
  return calls;
}

/** Another recipe takes much of its workload from the submitting shell, so its results have to fill in the rest. */
function foreignCalls({ benchmark }: Recipe, logs: string): ClientCall[] {
  const names = existsSync(logs) ? readdirSync(logs).sort() : [];
  const declared = benchmark.env.CONC_LIST ?? String(benchmark.concurrencies ?? '').replace(/[x,]/g, ' ');
  const calls: ClientCall[] = [];
  const add = (kind: Step['kind'], env: Env): number => calls.push({ kind, env: { ...benchmark.env, ...env } });
  const saBench = benchmark.type === 'sa-bench' && saBenchEnv(benchmark);

  for (const name of names) {
    const [, ISL, OSL] = /^sa-bench_isl_(\d+)_osl_(\d+)$/.exec(name) ?? [];
    if (!ISL || !OSL) continue;
    const found = [...listPointFiles(join(logs, name)).keys()];
    add('fixedSeq', { ...saBench, ISL, OSL, CONC_LIST: declared || found.join(' ') });
  }
  if (names.includes('agentic')) {
    const found = readdirSync(join(logs, 'agentic')).flatMap((name) => /^conc_(\d+)$/.exec(name)?.[1] ?? []);
    add('agentic', { CONC_LIST: declared || found.join(' ') });
  }
  if (names.includes('eval_results')) {
    const meta = readEvalMeta(join(logs, 'eval_results'));
    const prefix = meta.infmax_model_prefix && { MODEL_PREFIX: meta.infmax_model_prefix };
    add('eval', {
      ...prefix,
      EVAL_SUITE: meta.eval_suite ?? 'gsm8k',
      EVAL_CONC: (meta.eval_concs ?? [meta.conc]).join(' '),
    });
  }
  if (saBench && calls.length === 0) add('fixedSeq', { ...saBench, CONC_LIST: declared });
  return calls;
}

export function clientCalls(recipe: Recipe, logs: string): ClientCall[] {
  const generated = generatedCalls(recipe);
  return generated.length > 0 ? generated : foreignCalls(recipe, logs);
}
