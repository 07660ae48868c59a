import type { Argv, LaunchFile, Process, TextEnv } from './launch.js';

/** A process that starts before the workers. */
export interface PlacedService extends Pick<Process, 'tempFolder'> {
  readonly name: string;
  readonly node: number;
  /** Default: the workers'. */
  readonly image?: string;
  readonly command: Argv;
  readonly env?: TextEnv;
  /** It is ready when all of these accept connections. */
  readonly ports: readonly number[];
  readonly files?: readonly LaunchFile[];
}
