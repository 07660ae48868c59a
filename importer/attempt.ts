import { type Diagnostic, diagnosticOf } from '../dsl/diagnostic.js';
import { Problem } from '../dsl/problem.js';

/** Runs one file's work. If the file is bad or unreadable, records why and returns nothing, so that the rest go on. */
export function attempt<T>(diagnostics: Diagnostic[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    const { syscall, path = '', message } = error as NodeJS.ErrnoException;
    const problem = syscall ? new Problem('unreadable-file', `${message}. Check the path.`, { file: path }) : error;
    if (!(problem instanceof Problem)) throw error;
    diagnostics.push(diagnosticOf(problem));
    return undefined;
  }
}
