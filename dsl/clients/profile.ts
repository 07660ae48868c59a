import { engines } from '../engines/index.js';
import { wrapperOf } from '../frontends/index.js';
import type { TextEnv } from '../launch/launch.js';
import type { Allocation } from '../schema/allocation.js';
import type { LoadStage } from '../schema/stage.js';

/** What `profiler.py` asks of each server. Of several paths, it uses the first that is there. */
export function profileEnv({ profile }: LoadStage, { deployment }: Allocation): TextEnv {
  const { profiler } = engines[deployment.engine];
  if (!profile || !profiler) return {};
  const wrapper = wrapperOf(deployment);
  const paths = (path: string): string[] => (wrapper?.enginePrefixes ?? ['']).map((prefix) => prefix + path);
  const plan = {
    steps: profile.steps,
    start: paths(profiler.start),
    body: profiler.body(profile.steps),
    folderField: profiler.folderField,
    stop: paths(profiler.stop),
    stopsItself: profiler.stopsItself,
    ranks: Object.fromEntries(deployment.roles.map(({ name, workers, gpus }) => [name, workers * gpus])),
    remedy: wrapper ? `Use a release of ${wrapper.title} whose workers offer it.` : profiler.remedy,
  };
  return { PROFILE_PLAN: JSON.stringify(plan) };
}
