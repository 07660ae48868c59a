import { type Diagnostic, formatDiagnostic } from '../../dsl/diagnostic.js';
import { displayPath } from '../../dsl/problem.js';

const levels = { error: 'error', warning: 'warning', note: 'notice' } as const;

const escape = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);

/** A diagnostic as a workflow command, which GitHub shows on the line of a pull request that it names. */
export function annotationOf(diagnostic: Diagnostic): string {
  const { severity, waived, code, place } = diagnostic;
  const properties = Object.entries({ file: place && displayPath(place.file), line: place?.line, title: code })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${escape(String(value), /[%\r\n:,]/g)}`);
  const message = escape(formatDiagnostic(diagnostic), /[%\r\n]/g);
  return `::${levels[waived ? 'note' : severity]} ${properties.join(',')}::${message}`;
}
