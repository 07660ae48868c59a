import { closest, distance } from 'fastest-levenshtein';
import { formatPlace, Problem } from '../../dsl/problem.js';
import { reportErrors } from '../diagnostics.js';
import { describeCode } from '../explain/describe.js';
import { explanations } from '../explain/topics.js';
import type { LoadedPlan, LoadOptions } from '../generate/load-plan.js';
import { recipeFiles } from '../generate/recipe-files.js';

export interface ExplainOptions {
  readonly recipes: string;
  readonly json?: boolean;
  readonly code?: boolean;
}

/** A code may be pasted with its brackets. */
const asCode = (word: string): string => word.replace(/^\[(.*)\]$/, '$1');

const codes = [...explanations.keys()];
const nearCode = (word: string): string | undefined => {
  const nearest = closest(word, codes);
  return distance(word, nearest) <= word.length / 3 ? nearest : codes.find((code) => word && code.includes(word));
};

function matching({ allocations }: LoadedPlan, word: string): string[] {
  const names = allocations.map(({ name }) => name);
  return names.includes(word) ? [word] : names.filter((name) => name.includes(word));
}

/** Outside a project, this loads nothing. */
async function load(options: LoadOptions): Promise<LoadedPlan> {
  recipeFiles(options.recipes);
  return (await import('../generate/load-plan.js')).loadPlan(options);
}

function printCode(word: string, json = false): void {
  const code = asCode(word);
  const explanation = explanations.get(code);
  if (!explanation) throw new Problem('unknown-name', noCode(code));
  console.log(json ? JSON.stringify({ code, ...explanation }, undefined, 2) : describeCode(code, explanation));
}

const noCode = (word: string): string =>
  `No diagnostic has the code ${word}. Did you mean ${nearCode(word) ?? closest(word, codes)}?`;

function refusal(plan: LoadedPlan, word: string, found: readonly string[]): Problem {
  if (found.length > 1) {
    const some = found.slice(0, 10).join('\n  ');
    return new Problem('ambiguous-name', `${found.length} allocations match ${word}. Name one, such as:\n  ${some}`);
  }
  const names = plan.allocations.map(({ name }) => name);
  const candidates = [...names, ...[nearCode(asCode(word)) ?? []].flat()];
  const guess = candidates.length > 0 ? closest(word, candidates) : undefined;
  if (guess && !names.includes(guess))
    return new Problem('unknown-name', `No allocation is named ${word}. ${noCode(asCode(word))}`);
  const hint = guess ? ` Did you mean ${guess}?` : '';
  return new Problem('unknown-name', `No allocation is named ${word}.${hint} \`benchsmith list\` shows them all.`);
}

/** Explains the one allocation that a word names, or else the diagnostic whose code it is. */
export async function explain(word: string, { recipes, json, code }: ExplainOptions): Promise<void> {
  if (code) return printCode(word, json);
  if (explanations.has(asCode(word))) {
    // Whoever asks about a code is likely to have faulty recipes, which must not stand in the way.
    const names = await load({ recipes, types: false, checks: false }).catch(() => undefined);
    if (!names || matching(names, word).length !== 1) return printCode(word, json);
    console.error(`${word} is also a diagnostic's code. For that, run \`benchsmith explain --code ${word}\`.`);
  }
  const plan = await load({ recipes }).catch((error: unknown) => {
    if (!(error instanceof Problem && error.code === 'no-recipes')) throw error;
    throw new Problem(error.code, `${error.message}\n${noCode(asCode(word))}`);
  });
  const found = matching(plan, word);
  const own = plan.checks.find(({ check }) => check.options.code === asCode(word))?.check;
  if (own && found.length !== 1) {
    const { code, severity = 'warning' } = own.options;
    const cause = `This is a check of your project's own. See ${formatPlace(own.site()).trim() || 'its defineCheck()'}.`;
    return console.log(
      json ? JSON.stringify({ code, severity, cause }, undefined, 2) : `${severity} [${code}] ${cause}`,
    );
  }
  reportErrors(plan.diagnostics);
  if (found.length !== 1) throw refusal(plan, word, found);
  (await import('./allocation.js')).printAllocation(plan, found[0]!, json);
}
