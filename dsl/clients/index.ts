import { isDeepStrictEqual } from 'node:util';
import { proofsOf, workerProbes } from '../assembly/worker-probes.js';
import { labelEnv } from '../inferencex/env.js';
import { proofEnv } from '../launch/proofs.js';
import { logs, text } from '../launch/text.js';
import { Unsupported } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import type { LoadStage, Stage } from '../schema/stage.js';
import { hasSeveralPoints } from '../sweeps.js';
import { agenticStep } from './agentic.js';
import type { ClientStep } from './client.js';
import { evalStep } from './eval.js';
import { fixedSequenceStep } from './fixed-sequence.js';
import { refuseOverrides } from './overrides.js';
import { isPassVariable, passEnv } from './passes.js';
import { profileEnv } from './profile.js';

export type { ClientStep } from './client.js';

/** Longer than the prefill of a million tokens, and as long as AIPerf may take to load its prompts. */
const defaultStallSeconds = 1800;

/** One step for each stage. Their variables can be merged: no name has different values in two steps. */
export function clientSteps(allocation: Allocation): ClientStep[] {
  const steps = allocation.stages.map((stage) => stepOf(stage, allocation));
  return steps.map((step) => separate(step, steps));
}

function stepOf(stage: Stage, allocation: Allocation): ClientStep {
  switch (stage.kind) {
    case 'fixedSeq':
      return withCommonEnv(asPass(fixedSequenceStep(stage, allocation), stage, allocation), allocation, stage);
    case 'agentic':
      return withCommonEnv(asPass(agenticStep(stage, allocation), stage, allocation), allocation, stage);
    case 'eval':
      return withCommonEnv(evalStep(stage, allocation), allocation);
    case 'custom':
      if (stage.type !== 'custom' || stage.command === undefined)
        throw new Unsupported(`Only srtctl can run the ${stage.type} benchmark.`);
      return { name: 'custom', command: ['bash', '-lc', stage.command], env: {} };
  }
}

function asPass(step: ClientStep, stage: LoadStage, allocation: Allocation): ClientStep {
  const name = stage.part ? `${step.name}-${stage.part}` : step.name;
  return { ...step, name, env: { ...step.env, ...passEnv(stage), ...profileEnv(stage, allocation) } };
}

/** An eval has no `workload`, and is labelled as the job's first stage is. */
function withCommonEnv(step: ClientStep, allocation: Allocation, workload?: LoadStage): ClientStep {
  const env = { ...labelEnv(allocation, workload), ...step.env };
  refuseOverrides({ ...step, env }, allocation);
  // Probes run between points, so a job of one point needs none.
  const probes = hasSeveralPoints(allocation.stages) ? workerProbes(allocation.deployment) : [];
  const common = {
    LOG_DIR: logs,
    WORKER_PROBES: JSON.stringify(probes),
    DRAIN_SECONDS: '300',
    STALL_SECONDS: String(allocation.slurm.stallSeconds ?? defaultStallSeconds),
    ...proofEnv(proofsOf(allocation)),
  };
  // srtctl's run folder holds only the recipe, so that must say which script the results came from.
  const { setupSha256 } = allocation.deployment;
  return { ...step, env: { ...env, ...common, ...(setupSha256 && { SETUP_SHA256: setupSha256 }) } };
}

/** Moves each variable that would change what another step does from the env onto the command line. */
function separate(step: ClientStep, steps: readonly ClientStep[]): ClientStep {
  const entries = Object.entries(step.env);
  const own = entries.filter(([name, value]) =>
    steps.some(({ env, command }) =>
      name in env
        ? !isDeepStrictEqual(env[name], value)
        : isPassVariable(name) || isDeepStrictEqual(command, step.command),
    ),
  );
  if (own.length === 0) return step;
  return {
    ...step,
    command: ['env', ...own.map(([name, value]) => text`${name}=${value}`), ...step.command],
    env: Object.fromEntries(entries.filter((entry) => !own.includes(entry))),
  };
}
