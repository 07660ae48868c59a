/** What the phases in a job's status stand for. */
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { RunStatus } from '../../dsl/schema/run-status.js';

export type Phase = RunStatus['phases'][number];
export type PhaseKind = 'prepare' | 'fetch' | 'start' | 'stage' | 'hold' | 'end';

/** The phase in which a stage runs. */
export function phaseOf({ kind, suite, part }: { kind: string; suite?: string; part?: string }): string {
  return [kind === 'fixedSeq' ? 'fixed-sequence' : kind, kind === 'eval' ? suite : part].filter(Boolean).join('-');
}

export function kindOf(phase: string, allocation: Allocation): PhaseKind {
  if (allocation.prepares) return 'prepare';
  // A frontend's packages are installed in a phase that has its name.
  if (['images', 'model', allocation.deployment.frontend.kind].includes(phase)) return 'fetch';
  if (/^(fixed-sequence|agentic|eval|custom)\b/.test(phase)) return 'stage';
  if (phase === 'hold') return 'hold';
  return phase === 'verdict' || phase === 'teardown' ? 'end' : 'start';
}
