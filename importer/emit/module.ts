import { format } from 'prettier';
import { Project, ts } from 'ts-morph';
import { byNumbers, groupBy } from '../../dsl/data.js';
import { applyEdits, type SourceEdit } from '../edit/source-edit.js';
import type { Setting } from '../translate/setting.js';
import type { Imported } from '../translate/translate.js';
import { branchNames } from './branch-names.js';
import { chainCode, joinRoles } from './chain.js';
import { type Branch, familyTree } from './family-tree.js';
import { commonWords, Identifiers, wordsOf } from './identifiers.js';
import { type ImagesModule, repositoryWords, usersByImage, usesOf } from './images.js';
import { commentCode, literal } from './literal.js';
import { type Definition, definitionsOf } from './sweep.js';
import * as api from '../../dsl/index.js';

const [shortValue, longValue] = [32, 64];

/**
 * A flag that most siblings give both roles alike is stated for all roles. Where the roles usually differ, a chance
 * match stays with each role, so that it can still be shared with siblings.
 */
function withRolesJoined(family: readonly Imported[]): Imported[] {
  const keyOf = ({ method, path }: Setting): string => JSON.stringify([method, path]);
  const disaggregated = family.filter(({ settings }) => settings.some(({ method }) => method === 'disagg'));
  const uses = groupBy(
    disaggregated.flatMap(({ settings }) => joinRoles(settings)),
    keyOf,
  );
  const usuallyAlike = new Set(
    [...uses].flatMap(([key, all]) => (all.filter(({ subject }) => !subject).length * 3 >= all.length ? key : [])),
  );
  return family.map((one) => ({ ...one, settings: joinRoles(one.settings, (some) => usuallyAlike.has(keyOf(some))) }));
}

const everyBranch = (branch: Branch<Definition>): Branch<Definition>[] => [
  branch,
  ...branch.children.flatMap(everyBranch),
];

/** Names each model and long value that the module would otherwise spell twice. */
function constantsOf(root: Branch<Definition>, identifiers: Identifiers): Map<string, string> {
  const values = everyBranch(root).flatMap(({ settings }) => joinRoles(settings));
  const isNameable = ({ method, path, code }: Setting): boolean =>
    method === 'model'
      ? code.length > shortValue
      : path.length > 0 && path.at(-1) !== 'image' && method !== 'evalFlags' && code.length > longValue;
  const repeated = [...groupBy(values, ({ code }) => code).values()].flatMap(
    (uses) => (uses.length > 1 && uses.find(isNameable)) || [],
  );
  const constants = [...groupBy(repeated, ({ path, method }) => path.at(-1) ?? method)].flatMap(([key, namesakes]) => {
    const shared = commonWords(namesakes.map(({ code }) => wordsOf(code)));
    return namesakes.map(({ code }) => {
      const own = wordsOf(code).filter((word) => !shared.includes(word) && word.length <= 12);
      return [code, identifiers.claim([...wordsOf(key), ...own.slice(0, 2)], 'value')] as const;
    });
  });
  return new Map(constants);
}

function statementsOf(family: readonly Imported[], start: string, identifiers: Identifiers): string[] {
  const root = familyTree(definitionsOf(withRolesJoined(family)));
  const names = branchNames(everyBranch(root), identifiers);
  const constants = constantsOf(root, identifiers);

  const declare = (branch: Branch<Definition>, from: string): string[] => {
    const isBase = branch.children.length > 0;
    const name = names.get(branch)!;
    const about = branch.settings.find(({ method }) => method === 'about');
    const chain = chainCode(branch.settings.map((one) => ({ ...one, code: constants.get(one.code) ?? one.code })));
    const loop = isBase ? '' : (branch.members[0]?.loop?.code ?? '');
    return [
      `${about ? commentCode(about.code) : ''}${isBase ? '' : 'export '}const ${name} = ${from}${chain}${loop};`,
      ...branch.children.flatMap((child) => declare(child, name)),
    ];
  };
  const declarations = [...constants].map(([code, name]) => `const ${name} = ${code};`).join('\n');
  return [declarations, ...declare(root, start)];
}

/** The edits that put a name in place of each image that is shared, or written twice, and the constants that they need. */
function namedImages(
  literals: readonly ts.StringLiteral[],
  family: readonly Imported[],
  shared: ImagesModule,
  identifiers: Identifiers,
): { edits: SourceEdit[]; declarations: string[] } {
  const [users, usual] = [usersByImage(family), usesOf(family)];
  const declarations: string[] = [];
  const edits = [...groupBy(literals, ({ text }) => text)].flatMap(([image, nodes]) => {
    const editsTo = (text: string) => nodes.map((node) => ({ file: '', start: node.getStart(), end: node.end, text }));
    if (!users.has(image)) return [];
    if (shared.names.has(image)) return editsTo(`images.${shared.names.get(image)}`);
    if (nodes.length === 1) return [];
    const own = usesOf(users.get(image)!).filter((word) => !usual.includes(word));
    const name = identifiers.claimSpaced([...repositoryWords(image), 'image', ...own], 'image');
    declarations.push(`const ${name} = ${literal(image)};`);
    return editsTo(name);
  });
  return { edits, declarations };
}

/** The source of one module: a family of benchmarks on one cluster, forked from shared bases. */
export async function moduleOf(family: readonly [Imported, ...Imported[]], images: ImagesModule): Promise<string> {
  const site = family[0].cluster.identifier;
  const start = `${site}.bare()`;
  const identifiers = new Identifiers(['images', site]);
  const text = statementsOf(family, start, identifiers).join('\n\n');
  const source = new Project({ useInMemoryFileSystem: true, skipLoadingLibFiles: true }).createSourceFile('m.ts', text);

  const used = new Set<string>();
  const literals: ts.StringLiteral[] = [];
  const collect = (node: ts.Node): void => {
    const isValue = (node.parent as { name?: ts.Node } | undefined)?.name !== node;
    if (isValue && ts.isIdentifier(node) && node.text in api) used.add(node.text);
    if (isValue && ts.isStringLiteral(node)) literals.push(node);
    if (!ts.isParameter(node)) node.forEachChild(collect);
  };
  collect(source.compilerNode);
  const { edits, declarations } = namedImages(literals, family, images, identifiers);
  const head = [
    `import { ${[...used].sort(byNumbers).join(', ')} } from 'benchsmith';`,
    ...(edits.some(({ text }) => text.startsWith('images.')) ? [`import * as images from './_images.js';`] : []),
    `import { ${site} } from './_site.js';`,
    '',
    ...declarations,
  ];
  const whole = [...head, applyEdits(text, edits)].join('\n');
  return format(whole, { parser: 'babel-ts', singleQuote: true, printWidth: 120 });
}
