import { labelVariables } from '../../dsl/inferencex/env.js';
import { clientLabels } from '../../dsl/inferencex/labels.js';
import type { TextEnv } from '../../dsl/launch/launch.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { array, envLines, type ShellArray, titled } from './shell.js';

const places = /^(SRT(CTL)?_\w+|AIPERF_SERVER_METRICS_URLS|WORKER_SERVERS|(LOG|EVAL_RESULT|INFERENCEX)_DIR)$/;
const proofs = /^(PROOF_\w+|WORKER_PROBES|(DRAIN|STALL)_SECONDS)$/;
/** Labels that also set the load. */
const lengths = ['ISL', 'OSL'];

function labelNames(allocation: Allocation): string[] {
  // A custom workload is given no labels, so all such names are its own.
  if (allocation.stages.every(({ kind }) => kind === 'custom')) return [];
  const names = Object.keys(labelVariables(clientLabels(allocation)));
  return [...names.filter((name) => !lengths.includes(name)), 'SETUP_SHA256'];
}

/** The stages' variables as two arrays: what sets the workload, and the bookkeeping that a reviewer may pass over. */
export function clientVariables(allocation: Allocation, variables: TextEnv): ShellArray {
  const labels = labelNames(allocation);
  const linesOf = (isWanted: (name: string) => boolean): string[] =>
    envLines(Object.fromEntries(Object.entries(variables).filter(([name]) => isWanted(name))));
  const kinds: Record<string, (name: string) => boolean> = {
    'Where the servers and folders are.': (name) => places.test(name),
    'Labels for the results.': (name) => labels.includes(name),
    'Probes between points, and the counters that prove each.': (name) => proofs.test(name),
  };
  const workload = array(
    'client_env',
    linesOf((name) => !Object.values(kinds).some((isOfKind) => isOfKind(name))),
  );
  const bookkeeping = array(
    'bookkeeping',
    Object.entries(kinds).flatMap(([title, isOfKind]) => titled(title, [linesOf(isOfKind)]).flat()),
  );
  const paragraphs = [...titled('What sets the workload.', [workload.definition]), bookkeeping.definition];
  return {
    definition: paragraphs.flatMap((lines) => (lines.length > 0 ? [...lines, ''] : [])),
    use: [...workload.use, ...bookkeeping.use],
  };
}
