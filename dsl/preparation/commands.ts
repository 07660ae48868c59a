/** The worker commands that an image's own parser is asked about. */
import type { Program } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import type { Group, Launch } from '../launch/launch.js';
import { partsOf, type Text } from '../launch/text.js';
import { mapValues } from '../data.js';
import type { Allocation } from '../schema/allocation.js';

/** Which node a reference names is nothing to a parser. */
type Parts = readonly (string | { readonly ref: string })[];

export interface WorkerCommand {
  readonly program: Program;
  /** Those after the program's name. */
  readonly words: readonly Parts[];
  readonly env: Readonly<Record<string, Parts>>;
}

const onAnyNode = (value: Text): Parts =>
  partsOf(value).map((part) => (typeof part === 'string' ? part : { ref: part.ref }));

/** Undefined for a command whose program the engine does not list. */
export function commandsOf({ deployment }: Allocation, launch: Launch, group: Group): (WorkerCommand | undefined)[] {
  const { programs = [] } = engines[deployment.engine];
  const processes = launch.phases.flatMap((phase) => phase.processes).filter((each) => each.group === group.name);
  return processes.map(({ command, env }) => {
    const words = [...command, ...group.args].flat();
    const placeOf = (program: Program): number => command.flat().indexOf(nameOf(program));
    const program = programs.find((each) => placeOf(each) >= 0);
    return (
      program && {
        program,
        words: words.slice(placeOf(program) + 1).map(onAnyNode),
        env: mapValues({ ...group.env, ...env }, onAnyNode),
      }
    );
  });
}

export const nameOf = (program: Program): string => ('module' in program ? program.module : program.script);
