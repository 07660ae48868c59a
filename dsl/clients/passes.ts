import type { TextEnv } from '../launch/launch.js';
import type { LoadStage } from '../schema/stage.js';
import { limitsOf } from '../search.js';

/** What tells a stage's client how to go through its concurrencies, and where to put the results. */
export function passEnv({ part, repeat, search }: LoadStage): TextEnv {
  return {
    ...(part && { RESULT_PART: part }),
    ...(repeat && { REPEAT_ROUND: `${repeat.round}/${repeat.of}` }),
    ...(search && { SEARCH_FROM: String(search.from), SEARCH_MEET: JSON.stringify(search.meet.map(limitsOf)) }),
    ...(search?.known && { SEARCH_KNOWN: JSON.stringify(search.known) }),
  };
}

/** These would mislead any other stage of the job. */
export const isPassVariable = (name: string): boolean =>
  /^(RESULT_PART|REPEAT_ROUND|PROFILE_PLAN|SEARCH_(FROM|MEET|KNOWN))$/.test(name);
