import type { Allocation } from '../schema/allocation.js';
import { type Finding, warning } from './check.js';

export function* unexpandedVariable({ deployment, client }: Allocation): Iterable<Finding> {
  for (const { env } of [deployment, ...deployment.roles, deployment.frontend, client]) {
    for (const [name, value] of Object.entries(env)) {
      const [reference] = /\$\{?[A-Z_]{2,}\w*\}?|\{(job_id|node|node_id)\}/.exec(value) ?? [];
      if (!reference) continue;
      yield warning(
        'unexpanded-variable',
        name,
        `${name} holds ${reference}, which reaches the process as it is written: nothing expands it.`,
        'Write the value out, or pass a variable on by name with .secrets().',
      );
    }
  }
}
