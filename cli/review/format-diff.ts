import { markdownTable } from 'markdown-table';
import type { PlanDiff } from '../../dsl/diff/diff.js';
import { basisOf, type Expected, type Forecast } from '../../results/cost/forecast.js';
import { gpuHoursText, timeText } from '../../results/cost/words.js';
import { abridged, plural } from '../table.js';
import { imageSentence, type Section, sectionsOf, sentenceOf, summaryOf } from './statements.js';

/** With what the added and changed allocations are expected to cost, if any has history. */
type EstimatedDiff = PlanDiff & { readonly estimate?: Forecast };

/** GitHub refuses a comment of over 65,536 characters. */
const markdownLimit = 60_000;
const namesShown = 20;

const expectedLine = (each: Expected): string =>
  `${each.name}: ${timeText(each.seconds)}, ${gpuHoursText(each.gpuHours)}, from ${basisOf(each)}`;

function listsOf(diff: EstimatedDiff): [title: string, names: readonly string[]][] {
  const lists = {
    Images: diff.images.map(imageSentence),
    Added: diff.added,
    Removed: diff.removed,
    Renamed: diff.renamed.map((each) => `${each.old} -> ${each.new}`),
    Expected: diff.estimate?.allocations.map(expectedLine) ?? [],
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

function text(diff: EstimatedDiff): string {
  const lists = listsOf(diff).map(([title, names]) => [`${title}:`, ...names.map(indented)]);
  return [summaryOf(diff, diff.estimate), ...lists, ...sectionsOf(diff).map(sectionLines)]
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Inline code, inside which Markdown and HTML stay text. */
function code(value: string): string {
  const longest = (value.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, pad] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return `${fence}${pad}${value.replaceAll('|', '\\|')}${pad}${fence}`;
}

function markdown(diff: EstimatedDiff): string {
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
    summaryOf(diff, diff.estimate).join(' '),
    ...listsOf(diff).map(([title, names]) => list(title, names)),
    ...sectionsOf(diff).map(section),
  ].join('\n\n');
  if (whole.length <= markdownLimit) return whole;
  const shown = whole.slice(0, whole.lastIndexOf('\n', markdownLimit));
  return `${shown}\n\nThe rest is too long for a comment. Run \`benchsmith diff\` to see it.`;
}

const json = (diff: EstimatedDiff): string => JSON.stringify({ version: 1, ...diff }, null, 2);

export const diffFormats = { text, markdown, json };
