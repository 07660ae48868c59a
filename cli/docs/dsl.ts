/** The reference of the DSL, from the doc comments of what the package exports. */
import { packagePath } from '../../dsl/package-path.js';
import { type ApiEntry, readApi } from './api.js';
import { catalogues } from './catalogues.js';
import { code, oneLine, table } from './markdown.js';

/** The modules of each section. */
const sections: Readonly<Record<string, readonly string[]>> = {
  Benchmarks: ['cluster', 'benchmark'],
  Layouts: ['layout'],
  'Lists and sets': ['ranges', 'share-servers', 'select-evals'],
  'Clusters, models and presets': ['profile', 'model', 'models', 'preset'],
  'The project': ['define-check', 'workflows'],
};

const introduction = `# DSL reference

These are the doc comments that your editor shows. [Writing recipes](../recipes.md) explains how the calls fit together, and
defines [the terms](../recipes.md#terms). An option that names no default is left unset.

Each example takes its names from \`'benchsmith'\`, and a recipe would export its last statement. A test generates every
example and finds the lines shown, in which \`...\` stands for text left out. Many use \`mi355x\`, whose preset supplies a
model, an engine and an image.`;

const titleOf = ({ name, kind }: ApiEntry): string => (kind === 'call' ? `${name}()` : name);
const anchorOf = (title: string): string =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const linkTo = (title: string): string => `[${title}](#${anchorOf(title)})`;

/** A cell holds only the first paragraph of a comment. Any others follow the table, under the option's own heading. */
function describeOptions({ name, options }: ApiEntry, level: string): string[] {
  const isRead = name.endsWith('Point');
  const parts = options.map(({ path, type, isRequired, doc }) => {
    const [summary = '', ...rules] = doc.split('\n\n');
    const title = `${name}.${path}`;
    const hasRules = rules.length > 0;
    return {
      row: [
        code(path),
        code(type) + (isRequired && !isRead ? ', required' : ''),
        oneLine(summary) + (hasRules ? ` [More](#${anchorOf(title)})` : ''),
      ],
      section: hasRules ? [`${level}# ${code(title)}`, doc] : [],
    };
  });
  const rows = parts.map(({ row }) => row);
  return [table([isRead ? 'Field' : 'Option', 'Type', 'Meaning'], rows), ...parts.flatMap(({ section }) => section)];
}

function describe(entry: ApiEntry, level: string): string[] {
  const { name, kind, parameters, doc, example, options } = entry;
  return [
    `${level} ${code(titleOf(entry))}`,
    ...(kind === 'call' ? [code(`${name}(${parameters.join(', ')})`)] : []),
    doc,
    ...(example ? [example.replace(/^```\n(?!$)/m, '```\n\n').replace(/(?<=[^\n])\n(?=```\w)/g, '\n\n')] : []),
    ...(options.length > 0 ? describeOptions(entry, level) : []),
  ];
}

export function dslPage(): string {
  const api = readApi(packagePath('dsl/index.ts'));
  const isFull = ({ example, options }: ApiEntry): boolean => example !== undefined || options.length > 0;
  const inModules = (modules: readonly string[]) =>
    modules.flatMap((name) => api.filter(({ module }) => module === name));
  const placed = inModules(Object.values(sections).flat());
  // A table of options follows the last call that takes it.
  const ownerOf = (type: ApiEntry) =>
    placed.findLast(({ uses }) => type.name.endsWith('Options') && uses.includes(type.name));
  const brief = (entries: readonly ApiEntry[]): string[] =>
    entries.length === 0
      ? []
      : [
          table(
            ['Name', 'Meaning'],
            entries.map(({ name, doc }) => [code(name), oneLine(doc)]),
          ),
        ];

  const contents = Object.entries(sections).map(([title, modules]) => ({
    title,
    full: inModules(modules).filter((entry) => isFull(entry) && !ownerOf(entry)),
    short: inModules(modules).filter((entry) => entry.kind === 'value' && !isFull(entry)),
  }));
  const rest = api.filter(
    (entry) => !ownerOf(entry) && !contents.some(({ full, short }) => [...full, ...short].includes(entry)),
  );
  contents.push({ title: 'Other types', full: rest.filter(isFull), short: rest.filter((entry) => !isFull(entry)) });

  const links = (entries: readonly ApiEntry[]): string =>
    entries.map((entry) => `[${code(titleOf(entry))}](#${anchorOf(titleOf(entry))})`).join(', ');
  return [
    introduction,
    table(
      ['Section', 'Has'],
      [
        ...contents.map(({ title, full }) => [linkTo(title), links(full)]),
        ...catalogues.map(({ title, summary }) => [linkTo(title), summary]),
      ],
    ),
    ...contents.flatMap(({ title, full, short }) => [
      `## ${title}`,
      ...brief(short),
      ...full.flatMap((entry) => [
        ...describe(entry, '###'),
        ...api.filter((type) => ownerOf(type) === entry).flatMap((type) => describe(type, '####')),
      ]),
    ]),
    ...catalogues.flatMap(({ title, blocks }) => [`## ${title}`, ...blocks]),
  ].join('\n\n');
}
