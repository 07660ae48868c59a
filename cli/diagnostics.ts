import { type Diagnostic, formatDiagnostic, isError } from '../dsl/diagnostic.js';

/** Errors come last, where they are seen. */
export const errorsLast = (diagnostics: readonly Diagnostic[]): Diagnostic[] =>
  diagnostics.toSorted((a, b) => Number(isError(a)) - Number(isError(b)));

export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of errorsLast(diagnostics)) console.error(formatDiagnostic(diagnostic));
}

/** Prints any errors and makes the command fail, for one that goes on with what is sound. */
export function reportErrors(diagnostics: readonly Diagnostic[]): void {
  const errors = diagnostics.filter(isError);
  printDiagnostics(errors);
  if (errors.length > 0) process.exitCode = 1;
}
