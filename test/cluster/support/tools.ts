import { homedir } from 'node:os';
import { join } from 'node:path';

const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');

/** Where install-tools.sh puts its programs. */
export const toolsBin = join(process.env.BENCHSMITH_TOOLS ?? join(cache, 'benchsmith/tools'), 'bin');

/** Debian keeps Slurm's daemons and nginx in /usr/sbin, which an ordinary user's PATH lacks. */
export const pathWithTools = `${toolsBin}:${process.env.PATH}:/usr/sbin`;
