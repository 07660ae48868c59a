import type { Check, PlanCheck } from './check.js';
import { tightContext } from './lengths.js';

export const checks: readonly Check[] = [tightContext];

export const planChecks: readonly PlanCheck[] = [];
