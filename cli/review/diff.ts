import { diffPlans } from '../../dsl/diff/diff.js';
import { currentPlan } from './current-plan.js';
import { diffFormats } from './format-diff.js';
import { committedPlan } from './git.js';

export interface DiffOptions {
  readonly recipes: string;
  readonly out: string;
  readonly base: string;
  readonly format: keyof typeof diffFormats;
}

export async function diff({ recipes, out, base, format }: DiffOptions): Promise<void> {
  const before = await committedPlan(out, base);
  console.log(diffFormats[format](diffPlans(before, await currentPlan(recipes))));
}
