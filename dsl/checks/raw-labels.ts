import { isDeepStrictEqual } from 'node:util';
import { factsOf } from '../allocation.js';
import { layoutCall } from '../engines/checking.js';
import type { Subject } from '../engines/engine.js';
import { error, type Finding } from '../finding.js';
import { objectOf } from '../flags/flag-set.js';
import { wrapperOf } from '../frontends/index.js';
import { withRawFields } from '../inferencex/labels.js';
import { withAliasResolved } from '../launch/paths.js';
import type { Json } from '../schema/values.js';
import { frontendTypes, wrapsWorkers } from '../srt/frontend-types.js';

/** A raw field, the call that sets the same thing, and the two values. The raw one is undefined if it is not set. */
type Twin = readonly [field: string, call: string, typed: unknown, raw: unknown];

function* roleTwins(subject: Subject): Iterable<Twin> {
  const resolved = (image?: string): string | undefined => image && withAliasResolved(subject, image).replace('#', '/');
  const asRun = withRawFields(subject);
  for (const [index, role] of subject.deployment.roles.entries()) {
    const raw = asRun.deployment.roles[index]!;
    const field = `roles.${role.name}`;
    const ownImage = objectOf(objectOf(subject.srt.roles)[role.name]).container;
    yield [ownImage ? `${field}.container` : 'model.container', 'image', resolved(role.image), resolved(raw.image)];
    yield [`${field}.workers`, layoutCall(subject), role.workers, raw.workers];
    yield [`${field}.gpus`, layoutCall(subject), role.gpus, raw.gpus];
    const [typed, run] = [role, { ...role, flags: raw.flags }].map((each) => factsOf(subject, each));
    yield [`${field}.args`, layoutCall(subject), typed?.layout, run?.layout];
    yield [`${field}.args`, 'speculate', typed?.speculation?.label ?? 'none', run?.speculation?.label ?? 'none'];
  }
}

function* twins(subject: Subject): Iterable<Twin> {
  const { srt, model, cluster, deployment } = subject;
  const raw = (block: string, key: string): Json | undefined => objectOf(srt[block])[key] ?? undefined;
  if (srt.model || srt.roles) yield* roleTwins(subject);
  // A folder may hold the same model, so only another Hub id is known to differ.
  yield ['model.path', 'model', model.id, /^hf:(.+)/.exec(String(raw('model', 'path')))?.[1]];
  yield ['model.precision', 'model', model.precision, raw('model', 'precision')];
  yield ['resources.gpu_type', 'cluster', cluster.gpu?.type, raw('resources', 'gpu_type')];
  yield ['engine', 'engine', deployment.engine, typeof srt.engine === 'string' ? srt.engine : raw('engine', 'type')];
  const type = raw('frontend', 'type');
  // Only a frontend that workers run inside is part of the framework's label.
  if (frontendTypes.get(String(type))?.kind && wrapsWorkers(type) !== Boolean(wrapperOf(deployment)))
    yield ['frontend.type', 'frontend', deployment.frontend.kind, type];
}

/** `.srt()` is merged after the checks and after the benchmark is named, so neither would describe what runs. */
export function* rawOverride(subject: Subject): Iterable<Finding> {
  for (const [field, call, typed, raw] of twins(subject)) {
    if (raw === undefined || isDeepStrictEqual(typed, raw)) continue;
    const change = typeof raw === 'object' ? 'the layout' : `${String(typed)} to ${raw as string}`;
    yield error(
      'raw-override',
      'srt',
      `The raw field ${field} changes ${change}, so what runs is not what was named and checked.`,
      `Set it with ${call}() instead.`,
    );
  }
}
