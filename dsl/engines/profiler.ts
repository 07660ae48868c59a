import type { Options } from '../launch/argv.js';
import { logs, type Text, text } from '../launch/text.js';
import type { Role, RoleName } from '../schema/deployment.js';
import type { JsonObject } from '../schema/values.js';

/** How a worker is made to trace a few steps, and to write one file for each rank. */
export interface Profiler {
  /** The paths that start and stop it. */
  readonly start: string;
  readonly stop: string;
  /** What the start is sent. */
  body(steps: number): JsonObject;
  /** The field of that body that takes the folder, if its launch does not. */
  readonly folderField?: string;
  /** Once it has traced its steps, it takes a stop for an error. */
  readonly stopsItself?: boolean;
  /** What a server must be started with. These change no measurement. */
  flags?(folder: Text, steps: number): Options;
  /** What to do about a server that lacks the paths. It goes into a recipe's command, which is read back, so it holds no apostrophe. */
  readonly remedy: string;
  /** Why this role cannot be profiled, and what to do about it. */
  obstacle?(role: Role, image: string): string | undefined;
}

/** Where a role's servers write. The client moves their traces from there to its stage's folder. */
export const traceFolder = (role: RoleName): Text => text`${logs}/.traces/${role}`;
