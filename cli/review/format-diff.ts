import { markdownTable } from 'markdown-table';
import type { PlanDiff } from '../../dsl/diff/diff.js';
import { abridged, plural } from '../table.js';
import { imageSentence, type Section, sectionsOf, sentenceOf, summaryOf } from './statements.js';

/** GitHub refuses a comment of over 65,536 characters. */
const markdownLimit = 60_000;
const namesShown = 20;

function listsOf(diff: PlanDiff): [title: string, names: readonly string[]][] {
  const lists = {
    Images: diff.images.map(imageSentence),
    Added: diff.added,
    Removed: diff.removed,
    Renamed: diff.renamed.map((each) => `${each.old} -> ${each.new}`),
    Runtime: diff.runtime ?? [],
    Rewritten: diff.rewritten ?? [],
  };
  return Object.entries(lists).filter(([, names]) => names.length > 0);
}

const indented = (name: string): string => `  ${name}`;

export const sectionLines = ({ allocations, statements }: Section): string[] => [
  `Changed in ${plural(allocations.length, 'allocation')}:`,
  ...abridged(allocations, namesShown).map(indented),
  ...statements.map(
    (each) => `    ${sentenceOf(each)}${each.incomparable ? `  (incomparable: ${each.incomparable})` : ''}`,
  ),
];

function text(diff: PlanDiff): string {
  const lists = listsOf(diff).map(([title, names]) => [`${title}:`, ...names.map(indented)]);
  return [summaryOf(diff), ...lists, ...sectionsOf(diff).map(sectionLines)]
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Inline code, inside which Markdown and HTML stay text. */
function code(value: string): string {
  const longest = (value.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, pad] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return `${fence}${pad}${value.replaceAll('|', '\\|')}${pad}${fence}`;
}

function markdown(diff: PlanDiff): string {
  const list = (title: string, names: readonly string[]): string =>
    [`### ${title}\n`, ...abridged(names.map(code), namesShown).map((name) => `- ${name}`)].join('\n');
  const section = ({ allocations, statements }: Section): string => {
    const rows = statements.map(({ setting, old, new: now, incomparable }) => [
      code(setting) + (incomparable ? ` **incomparable: ${incomparable}**` : ''),
      code(old),
      code(now),
    ]);
    const table = markdownTable([['Setting', 'Old', 'New'], ...rows], { alignDelimiters: false });
    return `${list(`Changed in ${plural(allocations.length, 'allocation')}`, allocations)}\n\n${table}`;
  };
  const whole = [
    '## Benchmark changes',
    summaryOf(diff).join(' '),
    ...listsOf(diff).map(([title, names]) => list(title, names)),
    ...sectionsOf(diff).map(section),
  ].join('\n\n');
  if (whole.length <= markdownLimit) return whole;
  const shown = whole.slice(0, whole.lastIndexOf('\n', markdownLimit));
  return `${shown}\n\nThe rest is too long for a comment. Run \`benchsmith diff\` to see it.`;
}

const json = (diff: PlanDiff): string => JSON.stringify({ version: 1, ...diff }, null, 2);

export const diffFormats = { text, markdown, json };
