import { unlessEmpty } from '../../dsl/data.js';
import { engines } from '../../dsl/engines/index.js';
import { objectOf } from '../../dsl/flags/flag-set.js';
import { frontends } from '../../dsl/frontends/index.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { JsonObject } from '../../dsl/schema/values.js';
import { subjectOf } from '../../dsl/servers.js';

/** The recipe fields for what the launch sets up and srtctl would not. Throws `Unsupported` if no field can say it. */
export function recipeAdditions(allocation: Allocation): JsonObject {
  const { deployment, srt } = allocation;
  // There is no launch for a frontend that only srtctl knows.
  if (objectOf(srt.frontend).type) return {};
  const roles = Object.fromEntries(
    deployment.roles.map((role) => {
      const { env, flags } = engines[deployment.engine].recipeSettings?.(role, subjectOf(allocation)) ?? {};
      return [role.name, { env: unlessEmpty(env), args: unlessEmpty(flags) }];
    }),
  );
  const frontend = { args: unlessEmpty(frontends[deployment.frontend.kind].srt?.recipeFlags?.(deployment)) };
  return JSON.parse(JSON.stringify({ roles, frontend })) as JsonObject;
}
