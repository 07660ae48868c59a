/** The stage of `.profile()`, in the job whose servers suit its concurrency. */
import { engines } from '../engines/index.js';
import { Problem } from '../problem.js';
import { isLoad, isProfile, type LoadStage } from '../schema/stage.js';
import type { Complete } from './complete.js';
import { type Draft, settingsAt } from './draft.js';
import { workloadStage } from './workload.js';

function refuse(message: string): never {
  throw new Problem('no-profile', message);
}

/** The client ends this load once it has its traces, so the counts are only upper bounds. */
function profileStage(spec: Complete, conc: number, steps: number, earlier: number): LoadStage {
  const stage = workloadStage(spec, settingsAt(spec, conc, false).job);
  if (!isLoad(stage)) refuse('.profile() needs a load that benchsmith drives. Use .fixedSeq() or .agentic().');
  const pass = { conc: [conc], part: earlier > 0 ? `profile-${earlier + 1}` : 'profile', profile: { steps } };
  // The trace waits for a wave of requests, which is warm-up enough.
  if (stage.kind === 'agentic') return { ...stage, ...pass, warmupsPerLane: 0 };
  // Other prompts than the measured ones, which a cache that cannot be flushed still holds.
  const seed = stage.seed + earlier + 1;
  return { ...stage, ...pass, seed, warmupsPerConc: 0, promptsPerConc: 1, minPrompts: 4 * conc + 10 * steps };
}

/** Servers whose settings follow the point suit no concurrency above their own. */
function hostOf(spec: Complete, drafts: readonly Draft[], conc: number): Draft {
  const fitsAny = drafts.length === 1 && spec.layers.every(({ isStatic }) => isStatic);
  const host = fitsAny
    ? drafts[0]
    : drafts.find(({ stages }) => stages.some((stage) => isLoad(stage) && stage.conc.includes(conc)));
  if (host) return host;
  if (drafts.length === 1 && conc <= Math.max(...spec.conc)) return drafts[0]!;
  refuse(`No job runs concurrency ${conc}, so none can profile it. Give .profile() one of ${spec.conc.join(', ')}.`);
}

/** A profile comes last, since a profiler can leave the servers slower. */
export function withProfile(drafts: readonly Draft[], spec: Complete): readonly Draft[] {
  if (!spec.profile) return drafts;
  const { conc = Math.max(...spec.conc), steps } = spec.profile;
  const host = hostOf(spec, drafts, conc);
  const { cluster, deployment, stages } = host;
  const stage = profileStage(spec, conc, steps, stages.filter(isProfile).length);
  const { profiler, title } = engines[deployment.engine];
  if (!profiler) {
    const able = Object.values(engines).flatMap((engine) => (engine.profiler ? engine.title : []));
    refuse(`benchsmith can profile ${able.join(' and ')}, but not ${title}. Remove .profile().`);
  }
  for (const role of deployment.roles) {
    const obstacle = profiler.obstacle?.(role, cluster.imageAliases[role.image ?? ''] ?? role.image ?? '');
    if (obstacle) refuse(`${role.name} cannot be profiled. ${obstacle}`);
  }
  if ((deployment.profiledSteps ?? steps) !== steps)
    refuse(`${title} takes its steps at launch, so workloads that share servers must give .profile() the same.`);
  const profiled = {
    ...host,
    deployment: { ...deployment, profiledSteps: profiler.flags && steps },
    stages: [...stages, stage],
  };
  return drafts.map((draft) => (draft === host ? profiled : draft));
}
