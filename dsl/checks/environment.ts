import { type Finding, warning } from '../finding.js';
import { containerPaths, projectScript } from '../launch/paths.js';
import type { Allocation } from '../schema/allocation.js';
import type { Env } from '../schema/values.js';

/** The variables that pass a test. */
function variablesOf(
  { deployment, client }: Allocation,
  services: readonly { readonly env: Env }[],
  passes: (name: string, value: string) => boolean,
): [name: string, value: string][] {
  const found: [string, string][] = [];
  for (const { env } of [deployment, ...deployment.roles, deployment.frontend, ...services, client])
    for (const name of Object.keys(env)) if (passes(name, env[name]!)) found.push([name, env[name]!]);
  return found;
}

const unexpanded = /\$\{?[A-Z_]{2,}\w*\}?|\{(job_id|node|node_id)\}/;

/** Short values are switches, counts and placeholders such as EMPTY. */
export const isSecret = (name: string, value: string): boolean =>
  /(^|_)(TOKEN|(API|ACCESS)_KEY|SECRET|PASSWORD)$/.test(name) && /^[^$]{6,}$/.test(value);

export function* unexpandedVariable(allocation: Allocation): Iterable<Finding> {
  // A service's own placeholders are filled in.
  for (const [name, value] of variablesOf(allocation, [], (_, each) => unexpanded.test(each))) {
    const [reference] = unexpanded.exec(value)!;
    yield warning(
      'unexpanded-variable',
      name,
      `${name} holds ${reference}, which reaches the process as it is written: nothing expands it.`,
      'Write the value out, or pass a variable on by name with .secrets().',
    );
  }
}

export function* writtenSecret(allocation: Allocation): Iterable<Finding> {
  for (const [name] of variablesOf(allocation, allocation.deployment.services, isSecret)) {
    yield warning(
      'written-secret',
      name,
      `${name} looks like a secret, and its value is written into the generated files.`,
      `Pass it by name with .secrets('${name}').`,
    );
  }
}

export function* shadowedMount({ cluster, deployment }: Allocation): Iterable<Finding> {
  const own: readonly string[] = [containerPaths.logs, containerPaths.runtime];
  for (const { host, container } of [...cluster.mounts, ...deployment.mounts]) {
    if (cluster.containers === 'none' || !own.includes(container.replace(/\/+$/, ''))) continue;
    yield warning(
      'shadowed-mount',
      'mount',
      `${host} is mounted at ${container}, where the job mounts its own folder, so one hides the other.`,
      'Mount it somewhere else.',
    );
  }
}

export function* missingScript({ deployment }: Allocation): Iterable<Finding> {
  const script = projectScript(deployment);
  if (script === undefined || deployment.setupSha256) return;
  yield warning(
    'missing-script',
    'setupScript',
    `${script} is not a file in the project, so the job fails unless the cluster's copy has it.`,
    'Give its path from the folder that holds generated/.',
  );
}
