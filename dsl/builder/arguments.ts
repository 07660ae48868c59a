/** Turns the builder's looser arguments into parts of a spec. */
import { z } from 'zod';
import { gpusOf } from '../engines/lowering.js';
import { limits } from '../limits.js';
import { Problem } from '../problem.js';
import { type RoleName, roleName } from '../schema/deployment.js';
import { parse } from '../schema/parse.js';
import { objectivesSchema } from '../schema/search.js';
import { evalSchema } from '../schema/stage.js';
import { Layout } from './layout.js';
import { type EvalOptions, evalOptions, searchBounds, type SearchOptions } from './options.js';
import type { RoleLayout } from './point.js';
import { type EvalRequest, type Layer, layerOf, type Spec } from './spec.js';
import { frameworkOf, type Suite, type SuiteName, suites } from './suites.js';

export function roleLayout(role: RoleName, layout: Layout): RoleLayout {
  if (!(layout instanceof Layout)) {
    throw new Problem('invalid-value', `${role} has no layout. Give one such as tp8, dep8 or tp(16).pp(2).`);
  }
  const gpus = gpusOf(layout.shape);
  if (gpus > limits.gpus) {
    throw new Problem('too-large', `One ${role} worker would have ${gpus} GPUs. The limit is ${limits.gpus}.`);
  }
  return Object.freeze({ ...layout.shape, gpus });
}

/** Reads `(settings)` or `(role, settings)`, filing the settings under `key` if there is one. */
export function roleLayer(key: 'flags' | 'env' | undefined, given: readonly unknown[]): Layer {
  const settings = given.at(-1) as object;
  return layerOf(given.length > 1 ? parse(roleName, given[0], 'role') : 'roles', key ? { [key]: settings } : settings);
}

const suiteSchema = evalSchema.pick({ framework: true, suite: true });

export function evalRequest(given: SuiteName | Suite, options: EvalOptions): EvalRequest {
  const named = typeof given === 'string' ? { framework: frameworkOf(given), suite: given } : given;
  const owner = frameworkOf(named.suite) ?? 'lm-eval';
  if (named.framework !== owner) {
    const known = Object.entries(suites).map(([framework, names]) => `${framework} has ${names.join(', ')}`);
    throw new Problem(
      'unknown-eval',
      `${named.framework ?? 'benchsmith'} has no eval called ${named.suite}: ${known.join('; ')}.`,
    );
  }
  return { ...parse(suiteSchema, named, 'eval'), ...parse(evalOptions, options, 'eval') };
}

export function searchRequest(given: SearchOptions): Pick<Spec, 'conc' | 'search'> {
  const tiers = z
    .array(objectivesSchema)
    .min(1, 'must list at least one tier')
    .max(limits.tiers, `must list at most ${limits.tiers} tiers`);
  const meet = Array.isArray(given?.meet) ? tiers : objectivesSchema.transform((only) => [only]);
  const {
    conc: [from, to],
    ...search
  } = parse(z.strictObject({ conc: searchBounds, meet }), given, 'search');
  return { conc: [to], search: { from, ...search } };
}
