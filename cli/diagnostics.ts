import { type Diagnostic, formatDiagnostic, isError } from '../dsl/diagnostic.js';

/** Errors come last, where they are seen. */
export const errorsLast = (diagnostics: readonly Diagnostic[]): Diagnostic[] =>
  diagnostics.toSorted((a, b) => Number(isError(a)) - Number(isError(b)));

/** The first error, or else the first warning that is not waived, or else the first of any. */
export const gravest = (diagnostics: readonly Diagnostic[]): Diagnostic | undefined =>
  diagnostics.find(isError) ?? diagnostics.find(isOpenWarning) ?? diagnostics[0];

export const isOpenWarning = ({ severity, waived }: Diagnostic): boolean => severity === 'warning' && !waived;

export const explainHint = ({ code }: Pick<Diagnostic, 'code'>): string =>
  `\`benchsmith explain ${code}\` says more, as it does for any code.`;

/** Says so only to a person, since scripts read a command's last line as its verdict. */
export function offerExplanation(diagnostic: Pick<Diagnostic, 'code'> | undefined): void {
  if (diagnostic && process.stderr.isTTY) console.error(explainHint(diagnostic));
}

export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of errorsLast(diagnostics)) console.error(formatDiagnostic(diagnostic));
}

/** Prints any errors and makes the command fail, for one that goes on with what is sound. */
export function reportErrors(diagnostics: readonly Diagnostic[]): void {
  const errors = diagnostics.filter(isError);
  printDiagnostics(errors);
  if (errors.length > 0) process.exitCode = 1;
}
