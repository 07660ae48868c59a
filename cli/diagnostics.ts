import { type Diagnostic, formatDiagnostic, isError } from '../dsl/diagnostic.js';

/** Errors come last, where they are seen. */
export function printDiagnostics(diagnostics: readonly Diagnostic[], print = console.error): void {
  for (const diagnostic of diagnostics.toSorted((a, b) => Number(isError(a)) - Number(isError(b))))
    print(formatDiagnostic(diagnostic));
}

/** Prints any errors and makes the command fail, for one that goes on with what is sound. */
export function reportErrors(diagnostics: readonly Diagnostic[]): void {
  const errors = diagnostics.filter(isError);
  printDiagnostics(errors);
  if (errors.length > 0) process.exitCode = 1;
}
