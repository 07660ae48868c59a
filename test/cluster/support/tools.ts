import { homedir } from 'node:os';
import { join } from 'node:path';

const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');

/** Where install-tools.sh puts its programs. */
export const toolsBin = join(process.env.BENCHSMITH_TOOLS ?? join(cache, 'benchsmith/tools'), 'bin');

// npm puts node_modules/.bin first, where a wrapper that downloads ShellCheck would hide the real one.
const inherited = (process.env.PATH ?? '').split(':').filter((folder) => !folder.includes('node_modules'));

/** Debian keeps Slurm's daemons and nginx in /usr/sbin, which an ordinary user's PATH lacks. */
export const pathWithTools = [toolsBin, ...inherited, '/usr/sbin'].join(':');
