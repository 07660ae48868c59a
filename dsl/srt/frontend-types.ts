import { engines } from '../engines/index.js';
import { frontends } from '../frontends/index.js';
import { type Deployment, type FrontendName, frontendName } from '../schema/deployment.js';

/**
 * srt-slurm's frontend types, each with the frontend that it is here and its name in 1.x, where those have it.
 * The lack of a frontend is named after the engine.
 */
export const frontendTypes = new Map<string, { readonly kind?: FrontendName; readonly legacy?: string }>();
for (const { srt } of Object.values(engines))
  if (srt?.server) frontendTypes.set(srt.server.type, { kind: 'none', legacy: srt.server.legacy });
for (const kind of frontendName.options) {
  const { srt } = frontends[kind];
  if (srt) frontendTypes.set(srt.type, { kind, legacy: srt.legacy?.type });
}
for (const type of ['smg', 'llm-d', 'tilert-router', 'none']) frontendTypes.set(type, {});

/** Whether workers run inside the frontend of this type. */
export const wrapsWorkers = (type: unknown): boolean =>
  Object.values(frontends).some(({ srt, wrapper }) => wrapper && srt?.type === type);

export function srtFrontendType({ engine, frontend }: Deployment): string {
  return frontends[frontend.kind].srt?.type ?? engines[engine].srt?.server?.type ?? engine;
}
