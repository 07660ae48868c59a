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

export function formatDiagnostic({ place, severity, code, message, allocations, waived }: Diagnostic): string {
  const more = allocations.length > 1 ? ` and ${allocations.length - 1} more` : '';
  return [
    `${formatPlace(place)}${waived ? 'waived' : severity} [${code}] ${message}`,
    ...(allocations.length > 0 ? [`  in ${allocations[0]}${more}`] : []),
    ...(waived ? [`  because ${waived}`] : []),
  ].join('\n');
}
