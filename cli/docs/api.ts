/** The public API as an editor sees it: each export and method, with its doc comment and its options. */
import { basename } from 'node:path';
import { Node, type Symbol as Declared, SyntaxKind, type Type } from 'ts-morph';
import { groupBy } from '../../dsl/data.js';
import { recipeProject, ts } from '../generate/recipe-project.js';

export interface ApiOption {
  /** Such as `slurm.account`. `*` stands for any key or item. */
  readonly path: string;
  readonly type: string;
  readonly isRequired: boolean;
  readonly doc: string;
}

export interface ApiEntry {
  /** A method's starts with a dot. */
  readonly name: string;
  readonly kind: 'call' | 'value' | 'type';
  /** The name of the file that declares it, without its extension. */
  readonly module: string;
  readonly doc: string;
  /** Markdown: a block of TypeScript, a sentence, and a block of the lines that it generates. */
  readonly example?: string;
  readonly parameters: readonly string[];
  /** The exports that its parameters name. */
  readonly uses: readonly string[];
  readonly options: readonly ApiOption[];
}

/** The types whose fields a recipe writes, or reads in a function of the point. */
const hasOptions = /(Options|Objectives|Finding|Point)$/;
/** Their fields are listed elsewhere, or are the engine's own. */
const opaque = /^(Layout|RoleLayout|Speculation|Model|FlagSettings|EnvSettings)$/;

const mostChoices = 8;

const checkerOf = (node: Node) => node.getProject().getTypeChecker().compilerObject;
const docOf = (symbol: Declared, at: Node): string =>
  ts.displayPartsToString(symbol.compilerSymbol.getDocumentationComment(checkerOf(at)));
const namesIn = (node: Node): string[] =>
  node.getDescendantsOfKind(SyntaxKind.Identifier).map((each) => each.getText());

/** The compiler's own order shifts with unrelated edits. */
function inSourceOrder(...symbols: [Declared, Declared]): number {
  const [a, b] = symbols.map((symbol) => symbol.getDeclarations()[0]) as [Node, Node];
  return (
    b.getSourceFile().getFilePath().localeCompare(a.getSourceFile().getFilePath(), 'en') || a.getPos() - b.getPos()
  );
}

/** What may be written for a type, leaving out `undefined`, and functions where a value will do. */
function choicesOf(type: Type): Type[] {
  const all = (type.isUnion() ? type.getUnionTypes() : [type]).filter((each) => !each.isUndefined());
  const values = all.filter((each) => each.getCallSignatures().length === 0);
  return values.length > 0 ? values : all;
}

const isRecord = (type: Type): boolean =>
  type.isIntersection() ? type.getIntersectionTypes().every(isRecord) : type.isObject() && !type.isTuple();

function describe(types: readonly Type[]): string {
  const words = types.flatMap(choicesOf).map((type) => {
    if (type.isTypeParameter()) return describe([type.getConstraintOrThrow()]);
    if (type.isBooleanLiteral()) return 'boolean';
    if (type.isLiteral() || !(type.isObject() || type.isIntersection())) return type.getText().replaceAll('"', "'");
    if (type.getCallSignatures().length > 0) return 'function';
    if (type.isTuple())
      return `[${type
        .getTupleElements()
        .map((each) => describe([each]))
        .join(', ')}]`;
    if (!type.isArray()) return 'object';
    const item = describe([type.getNumberIndexType()!]);
    return item.includes('|') ? `(${item})[]` : `${item}[]`;
  });
  const shown = words.length > mostChoices ? words.map((word) => (word.startsWith("'") ? 'string' : word)) : words;
  return [...new Set(shown)].sort().join(' | ');
}

export function optionsOf(types: readonly Type[], at: Node, prefix = '', seen: readonly Type[] = []): ApiOption[] {
  const records = types.flatMap(choicesOf).filter((type) => isRecord(type) && !seen.includes(type));
  const itemsOf = (type: Type) => (type.isArray() ? type.getNumberIndexType() : type.getStringIndexType());
  const items = records.flatMap((type) => itemsOf(type) ?? []);
  const objects = records.filter((type) => !itemsOf(type));
  const fields = groupBy(objects.flatMap((type) => type.getProperties()).sort(inSourceOrder), (field) =>
    field.getName(),
  );
  const inside = (inner: readonly Type[], key: string) =>
    optionsOf(inner, at, `${prefix}${key}.`, [...seen, ...records]);
  return [
    ...[...fields].flatMap(([name, twins]) => {
      const inner = twins.map((twin) => twin.getTypeAtLocation(at));
      const named = twins[0].getDeclarations().filter(Node.isPropertySignature).flatMap(namesIn);
      const listed = named.find((each) => /^[A-Z]/.test(each) && (hasOptions.test(each) || opaque.test(each)));
      const isRequired = twins.length === objects.length && twins.every((twin) => !twin.isOptional());
      const shape = describe(inner);
      const type = listed && shape !== 'function' && (hasOptions.test(listed) || listed === 'Layout') ? listed : shape;
      const option = { path: prefix + name, type, isRequired, doc: docOf(twins[0], at) };
      return listed ? [option] : [option, ...inside(inner, name)];
    }),
    ...(items.length > 0 ? inside(items, '*') : []),
  ];
}

function entryOf(symbol: Declared, name: string, exported: readonly string[]): ApiEntry {
  const [node] = symbol.getDeclarations() as [Node];
  const isCall = Node.isFunctionDeclaration(node) || Node.isMethodDeclaration(node);
  const parameters = isCall ? node.getParameters() : [];
  const tags = symbol.compilerSymbol.getJsDocTags(checkerOf(node));
  const example = tags.find((tag) => tag.name === 'example');
  const unnamed = parameters.flatMap((each) => each.getDescendantsOfKind(SyntaxKind.TypeLiteral));
  const listed = hasOptions.test(name) ? [symbol.getDeclaredType()] : unnamed.map((each) => each.getType());
  return {
    name,
    kind: isCall ? 'call' : Node.isVariableDeclaration(node) ? 'value' : 'type',
    module: basename(node.getSourceFile().getFilePath()).replace(/\..*/, ''),
    doc: docOf(symbol, node),
    example: example && ts.displayPartsToString(example.text),
    parameters: parameters.map((each) =>
      each.isRestParameter() ? `...${each.getName()}` : each.getName() + (each.isOptional() ? '?' : ''),
    ),
    uses: exported.filter((other) => other !== name && parameters.flatMap(namesIn).includes(other)),
    options: listed.flatMap((type) => optionsOf([type], node)),
  };
}

/** `file` is the package's index, as source or as declarations. Entries keep their order within each file. */
export function readApi(file: string): ApiEntry[] {
  const exported = recipeProject([file])
    .getSourceFileOrThrow(file)
    .getExportSymbols()
    .map((symbol) => symbol.getAliasedSymbol() ?? symbol)
    .sort(inSourceOrder);
  const names = exported.map((symbol) => symbol.getName());
  return exported.flatMap((symbol) => [
    entryOf(symbol, symbol.getName(), names),
    ...symbol
      .getMembers()
      .filter((member) => Node.isMethodDeclaration(member.getValueDeclaration()) && !member.getName().startsWith('#'))
      .map((method) => entryOf(method, `.${method.getName()}`, names)),
  ]);
}
