import type { Diagnostic } from '../dsl/diagnostic.js';
import type { Remark } from '../dsl/problem.js';

export const warning = (remark: Remark): Diagnostic => ({ ...remark, severity: 'warning', allocations: [] });
export const note = (remark: Remark): Diagnostic => ({ ...warning(remark), severity: 'note' });
