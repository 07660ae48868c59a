import type { Explanation } from '../../dsl/explanation.js';
import { topics } from '../explain/topics.js';
import { background } from './diagnostics-background.js';
import { block, code, table } from './markdown.js';

const introduction = `# Diagnostic codes

benchsmith prints a code in brackets with each error, warning and note. \`benchsmith explain CODE\` prints that code's part of this page.`;

function sectionOf([name, explanation]: [string, Explanation]): string[] {
  const { severity, except, cause, example, recipe, remedy, see } = explanation;
  return [
    `### ${name}`,
    `**Severity:** ${severity}.${except ? ` ${except}` : ''}`,
    `**Cause:** ${cause}`,
    `**Example:** ${example}`,
    // Examples that are marked only `ts` must pass the checks.
    ...(recipe ? [block('ts faulty', recipe)] : []),
    `**Remedy:** ${remedy}${see ? ` See [${see}](../${see}).` : ''}`,
  ];
}

export function diagnosticsPage(): string {
  const index = topics.map(({ title, codes }) => [
    title,
    Object.keys(codes)
      .map((name) => `[${code(name)}](#${name})`)
      .join(', '),
  ]);
  const sections = topics.flatMap(({ title, codes }) => [`## ${title}`, ...Object.entries(codes).flatMap(sectionOf)]);
  return [introduction, table(['Topic', 'Codes'], index), ...background(), ...sections].join('\n\n');
}
