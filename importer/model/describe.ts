/** From a model's config.json to the options of `defineModel`. */
import type { ModelOptions } from '../../dsl/builder/model.js';
import { Problem } from '../../dsl/problem.js';
import { cacheOf } from './cache.js';
import type { Config, Fields } from './config.js';
import { quantisationOf } from './quantisation.js';
import { contextOf, shapeOf, strangeLayers } from './shape.js';
import { weightsOf } from './weights.js';

export interface Naming {
  readonly id: string;
  readonly prefix?: string;
  readonly precision?: string;
}

export interface Described {
  readonly options: ModelOptions;
  /** What was left out, and why. */
  readonly notes: readonly string[];
}

const quantisedName = /(?:^|[^a-z])((?:nv|mx)?fp[48]|int[48]|w[48]a\d+|awq|gptq)/i;

const prefixOf = (id: string): string =>
  id
    .replace(/.*\/(?=.)/, '')
    .split(quantisedName)[0]!
    .toLowerCase()
    .replace(/[^a-z\d.]/g, '')
    .replace(/^\.+/, '') || 'model';

/** `beside` is the checkpoint's hf_quant_config.json, if it has one. */
export function describeModel(config: Config, beside: Fields, naming: Naming): Described {
  const { id, prefix = prefixOf(id) } = naming;
  const shape = shapeOf(config);
  const quantisation = quantisationOf(config, shape.layers, beside);
  const claimed = quantisedName.exec(`${naming.precision ?? ''} ${id}`)?.[1];
  const known = claimed && quantisation?.expertBytes === 2 ? undefined : quantisation;
  const precision = naming.precision ?? known?.precision;
  const doubt = quantisation
    ? `the model is called ${claimed}, but neither config.json nor an hf_quant_config.json beside it says how it is quantised`
    : 'its quantization_config is of an unknown kind';
  if (!precision) throw new Problem('invalid-value', `The precision is not known: ${doubt}. Give --precision.`);

  const strange = strangeLayers(config, shape);
  const weights = strange ?? (known && weightsOf(config, shape, known));
  const cache = strange ?? cacheOf(config, shape);
  const unsized = (field: string): string => `this model's ${field} cannot be sized`;
  const [architecture] = [config.outer.architectures].flat();
  const context = contextOf(config);
  return {
    options: {
      id,
      prefix,
      precision,
      architecture: typeof architecture === 'string' ? architecture : undefined,
      maxContext: context,
      nativeContext: context,
      attentionHeads: shape.heads,
      kvHeads: shape.latentRank ? undefined : shape.kvHeads,
      dense: !strange && !config.find(/expert|moe|ffn_config/) ? true : undefined,
      experts: shape.experts,
      expertWidth: shape.expertWidth,
      quantBlock: shape.experts && known?.block,
      weights: typeof weights === 'object' ? weights : undefined,
      cache: typeof cache === 'object' ? { ...cache, fp8: known?.hasFp8Cache || undefined } : undefined,
    },
    notes: [
      ...(typeof weights === 'object' ? [] : [`weights is left out: ${weights ? unsized(weights) : doubt}.`]),
      ...(typeof cache === 'object' ? [] : [`cache is left out: ${unsized(cache)}.`]),
    ],
  };
}
