import { formatPlace, type Place, type Problem } from './problem.js';

/** An error stops generation. A warning can be waived. A note only informs. */
export type Severity = 'error' | 'warning' | 'note';

export interface Diagnostic {
  readonly code: string;
  readonly severity: Severity;
  readonly message: string;
  readonly place?: Place;
  /** The allocations that it applies to; empty when it arose before any was resolved. */
  readonly allocations: readonly string[];
  /** The reason given for waiving it. */
  readonly waived?: string;
}

export function diagnosticOf({ code, message, place }: Problem, fallback?: Place): Diagnostic {
  return { code, severity: 'error', message, place: place ?? fallback, allocations: [] };
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === 'error';
}

export function headlineOf({ place, severity, code, message, waived }: Diagnostic): string {
  return `${formatPlace(place)}${waived ? 'waived' : severity} [${code}] ${message}`;
}

export function formatDiagnostic(diagnostic: Diagnostic): string {
  const [first, ...others] = diagnostic.allocations;
  const more = others.length > 0 ? ` and ${others.length} more` : '';
  return formatWith(diagnostic, first === undefined ? [] : [first + more]);
}

export const formatInFull = (diagnostic: Diagnostic): string => formatWith(diagnostic, diagnostic.allocations);

function formatWith(diagnostic: Diagnostic, allocations: readonly string[]): string {
  const { waived } = diagnostic;
  return [
    headlineOf(diagnostic),
    ...allocations.map((name) => `  in ${name}`),
    ...(waived ? [`  because ${waived}`] : []),
  ].join('\n');
}
