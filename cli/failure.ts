import { formatPlace, Problem } from '../dsl/problem.js';

const systemRemedies: Readonly<Record<string, string>> = {
  EACCES: 'Check its permissions.',
  EPERM: 'Check its permissions.',
  EROFS: 'Choose a folder that can be written.',
  ENOSPC: 'Free some space and try again.',
  EDQUOT: 'Free some quota and try again.',
  ENOENT: 'Check the path.',
  ENOTDIR: 'Check the path.',
  EISDIR: 'Check the path.',
};

/** What to print for an error that ends a command. Only a bug in benchsmith shows a stack. */
export function describeFailure(error: unknown): string {
  if (error instanceof Problem) return `${formatPlace(error.place)}error [${error.code}] ${error.message}`;
  if (!(error instanceof Error)) return `error ${String(error)}`;
  const { syscall, code = '' } = error as NodeJS.ErrnoException;
  if (syscall) return `error [system] ${error.message}. ${systemRemedies[code] ?? ''}`.trimEnd();
  return `benchsmith has a bug; please report this:\n${error.stack}`;
}
