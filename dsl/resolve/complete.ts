import type { Spec } from '../builder/spec.js';
import { Problem } from '../problem.js';

/** A spec with every step taken, and its preset either applied or discarded. */
export type Complete = Spec &
  Required<Pick<Spec, 'model' | 'engine' | 'layouts' | 'workload' | 'conc'>> & {
    /** The widest context of the workloads that share its servers. Infinity stands for the model's own. */
    readonly sharedContext?: number;
  };

/** A preset is tuned for one model on one engine, so naming another discards it whole. */
function withPreset(spec: Spec): Spec {
  const { preset, model = preset?.model, engine = preset?.engine } = spec;
  if (!preset || spec.bare || model?.id !== preset.model.id || model.precision !== preset.model.precision) return spec;
  return engine === preset.engine ? { ...spec, model, engine, layers: [...preset.layers, ...spec.layers] } : spec;
}

export function complete(given: Spec): Complete {
  const spec = withPreset(given);
  const { model, engine, layouts, workload, conc = workload?.kind === 'custom' ? [] : undefined } = spec;
  if (model && engine && layouts && workload && conc) return { ...spec, model, engine, layouts, workload, conc };

  const steps = {
    '.model()': model,
    '.engine()': engine,
    '.agg() or .disagg()': layouts,
    '.fixedSeq() or .agentic()': workload,
    '.conc()': conc,
  };
  const missing = Object.entries(steps).flatMap(([call, value]) => (value ? [] : [call]));
  const remedy =
    given.preset && spec === given
      ? `The preset no longer applies, since ${given.bare ? '.bare() was called' : 'another model or engine was named'}.`
      : 'If it is only a base for others, keep it unexported or in a file whose name starts with _.';
  throw new Problem('missing-step', `This benchmark still needs ${missing.join(', then ')}. ${remedy}`);
}
