// The recipe runs and the master entry labels the result, so where they differ the published label is wrong.
import type { Diagnostic } from '../../dsl/diagnostic.js';
import type { RecipeRole } from '../translate/roles.js';
import type { Imported } from '../translate/translate.js';
import type { MasterEntry, WorkerLabel } from './entries.js';

export interface Disagreement {
  readonly field: string;
  readonly label: unknown;
  readonly actual: unknown;
  /** The label is not wrong, but follows another of InferenceX's conventions. */
  readonly isConvention?: boolean;
}

function ofRole({ name, workers, gpus, facts: { layout } }: RecipeRole, label: WorkerLabel): Disagreement[] {
  const countsReplicas = label['num-worker'] === workers * layout.dp && label.tp * layout.dp === layout.tp;
  const countsRanks = label.tp * layout.dp === layout.tp || label.tp * label.pp * label['pcp-size'] === gpus;
  const comparisons = [
    { field: 'num-worker', label: label['num-worker'], actual: workers, isConvention: countsReplicas },
    { field: 'tp', label: label.tp, actual: layout.tp, isConvention: countsRanks },
    { field: 'ep', label: label.ep, actual: layout.ep },
    { field: 'dp-attn', label: label['dp-attn'], actual: layout.dp > 1 },
    { field: 'pp', label: label.pp, actual: layout.pp },
    { field: 'dcp-size', label: label['dcp-size'], actual: layout.dcp },
    { field: 'pcp-size', label: label['pcp-size'], actual: layout.pcp, isConvention: countsRanks },
    { field: 'dwdp-size', label: label['dwdp-size'], actual: layout.dwdp },
  ];
  return comparisons.map((one) => ({ ...one, field: `${name}.${one.field}` }));
}

/** A file on the cluster could hold any image, so it cannot be compared. */
const imageOf = (image: string): string | undefined => (/^[./]/.test(image) ? undefined : image.replace('#', '/'));
const ascending = (values: readonly number[] | undefined): string | undefined =>
  values?.toSorted((a, b) => a - b).join(' ');

export function disagreementsOf({ facts, source }: Imported, entry: MasterEntry): Disagreement[] {
  const { config, scenario, point, workers } = entry;
  const speculation = facts.roles.findLast((role) => role.facts.speculation)?.facts.speculation;
  const comparisons: Disagreement[] = [
    {
      field: 'roles',
      label: Object.keys(workers).join(' and '),
      actual: facts.roles.map(({ name }) => name).join(' and '),
    },
    ...facts.roles.flatMap((role) => (workers[role.name] ? ofRole(role, workers[role.name]!) : [])),
    { field: 'spec-decoding', label: point['spec-decoding'], actual: speculation?.label ?? 'none' },
    { field: 'isl', label: scenario.isl ?? 'none', actual: facts.workload.isl },
    { field: 'osl', label: scenario.osl ?? 'none', actual: facts.workload.osl },
    { field: 'conc', label: ascending(entry.conc), actual: ascending(facts.workload.conc) },
    { field: 'image', label: config.image.replace('#', '/'), actual: imageOf(facts.image) },
    // An entry may leave out the router that the recipe pins.
    {
      field: 'router',
      label: 'none',
      actual: (point.router ?? config.router) ? undefined : facts.frontend.router,
      isConvention: true,
    },
    // The label is the entry's. A variant's own only says which entry it is for.
    {
      field: 'kv-offloading',
      label: point['kv-offloading'] ?? 'none',
      actual: source.isCandidate ? facts.workload.offloading : undefined,
    },
    { field: 'model', label: config.model, actual: facts.model.statedId },
    { field: 'precision', label: config.precision, actual: facts.model.statedPrecision.replace(/^(mx|nv)(?=fp)/, '') },
  ];
  return comparisons.filter(({ label, actual }) => actual !== undefined && actual !== label);
}

export function describeDisagreement({ source, name }: Imported, entry: MasterEntry, found: Disagreement): Diagnostic {
  const recipe = [source.file, source.selector].filter(Boolean).join(':');
  const outcome = found.isConvention
    ? 'InferenceX writes it both ways; the label will follow the recipe.'
    : 'The recipe is imported as it runs; correct whichever is wrong.';
  return {
    code: found.isConvention ? 'label-convention' : 'label-mismatch',
    severity: found.isConvention ? 'note' : 'warning',
    message: `${entry.key} has ${found.field} ${found.label}, but ${recipe} has ${found.actual}. ${outcome}`,
    place: entry.place,
    allocations: [name],
  };
}
