import { sum } from '../data.js';
import { engines } from '../engines/index.js';
import { Problem } from '../problem.js';
import type { Deployment } from '../schema/deployment.js';
import { frontends, isDirect } from './index.js';

/** Throws a `Problem` if the frontend cannot serve these workers, under either target. */
export function checkFrontend(deployment: Deployment): void {
  const { frontend, roles } = deployment;
  const engine = engines[deployment.engine];
  if (!engine.frontends.includes(frontend.kind))
    throw new Problem(
      'frontend',
      `The frontend ${frontend.kind} cannot serve ${engine.name}. Use ${engine.frontends.join(' or ')}.`,
    );
  const workers = sum(roles.map((role) => role.workers));
  if (isDirect(deployment) && workers > 1) {
    const router = engine.defaultFrontend({ disagg: roles.length > 1, workers });
    const remedy = router === 'none' ? 'Use one worker.' : `Use the ${router} frontend.`;
    throw new Problem(
      'frontend',
      `With the frontend ${frontend.kind}, only one of the ${workers} workers gets requests. ${remedy}`,
    );
  }
  if (roles.some((role) => role.kvEvents) && !engine.publishesKvEvents)
    throw new Problem('frontend', `kvEvents does not apply to ${engine.name}. Use the engine's own settings.`);
  if (frontend.nginx && !frontends[frontend.kind].replicates)
    throw new Problem('frontend', `The frontend ${frontend.kind} cannot run behind nginx. Leave nginx out.`);
}
