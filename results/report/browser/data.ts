import type * as Vega from 'vega';
import type { Facet } from '../facets.js';
import type { Chart, Report } from '../report.js';
import type { Slos } from '../slos.js';

export type CompiledChart = Omit<Chart, 'spec'> & { readonly spec: Vega.Spec };

export interface PageData extends Pick<Report, 'entries' | 'settings'> {
  readonly sections: readonly { readonly chart?: CompiledChart; readonly slos?: Slos }[];
  readonly facets: readonly Facet[];
}
