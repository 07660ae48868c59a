/** Two loads on one server would each be measured wrong. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';

/** Node.js cannot lock a file. The lock belongs to the open file, so it outlasts this program. */
const lockInput = `
import fcntl, signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
try:
    fcntl.flock(0, fcntl.LOCK_EX | fcntl.LOCK_NB)
except BlockingIOError:
    print(sys.argv[1], file=sys.stderr, flush=True)
    fcntl.flock(0, fcntl.LOCK_EX)
except OSError:
    pass  # The file system has no locks.
`;

/** Returns an open file once no other run has the server. The turn lasts until every process that has it has ended. */
export async function takeTurn(folder: string, url: string): Promise<number> {
  mkdirSync(folder, { recursive: true });
  const file = openSync(join(folder, `${encodeURIComponent(url)}.lock`), 'a+');
  const waiting = `Waiting for another run on ${url} to end. \`benchsmith status\` shows it.`;
  await once(spawn('python3', ['-Sc', lockInput, waiting], { stdio: [file, 'ignore', 'inherit'] }), 'exit');
  return file;
}
