// Spells out each type that the declarations infer from a schema, and drops the schemas. Recipes then type-check in
// half the time, since zod's own typings are never loaded, and editors show plain option types.
import { fileURLToPath, URL } from 'node:url';
import { Project, ts } from 'ts-morph';

const root = fileURLToPath(new URL('..', import.meta.url));
const sources = new Project({ tsConfigFilePath: `${root}tsconfig.build.json` });
const project = new Project({ compilerOptions: { strict: true, module: ts.ModuleKind.NodeNext, types: [] } });
const all = project.addSourceFilesAtPaths(fileURLToPath(new URL('../dist/types/**/*.d.ts', import.meta.url)));
const files = all.filter((file) => file.getImportDeclaration('zod'));
const format = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.InTypeAlias;

/** @type {(file: import('ts-morph').SourceFile) => import('ts-morph').Node[]} */
const inferredIn = (file) =>
  file
    .getDescendantsOfKind(ts.SyntaxKind.TypeReference)
    .filter((node) => /^z\.(infer|input|output)</.test(node.getText()));

/** @type {(type: import('ts-morph').Type) => import('ts-morph').Type[]} */
const membersOf = (type) => (type.isUnion() ? type.getUnionTypes() : [type]);

/** @type {(type: import('ts-morph').Type) => boolean} */
const hasFields = (type) => type.isObject() && !type.isArray() && type.getProperties().length > 0;

/** What a list or a map holds. @type {(type: import('ts-morph').Type) => import('ts-morph').Type[]} */
const itemsOf = (type) => [(type.isArray() ? type.getNumberIndexType() : type.getStringIndexType()) ?? []].flat();

/**
 * Declarations lose the doc comments of a schema's fields, so those come from `originals`, the type in the sources.
 * @type {(type: import('ts-morph').Type, originals: import('ts-morph').Type[], at: import('ts-morph').Node) => string}
 */
function spell(type, originals, at) {
  const parts = membersOf(type).flatMap((member) => [member, ...itemsOf(member).flatMap(membersOf)]);
  if (!parts.some(hasFields)) return type.getText(at, format);
  if (type.isUnion())
    return membersOf(type)
      .map((member) => spell(member, originals, at))
      .join(' | ');
  if (!hasFields(type)) {
    const item = spell(itemsOf(type)[0], originals.flatMap(membersOf).flatMap(itemsOf), at);
    return type.isArray() ? `(${item})[]` : `Record<string, ${item}>`;
  }
  const fields = type.getProperties().map((field) => {
    const twins = originals.flatMap(membersOf).flatMap((each) => each.getProperty(field.getName()) ?? []);
    const checker = sources.getTypeChecker().compilerObject;
    const doc = ts.displayPartsToString(twins[0]?.compilerSymbol.getDocumentationComment(checker));
    const inner = twins.map((twin) => twin.getTypeAtLocation(sources.getSourceFiles()[0]));
    const text = spell(field.getTypeAtLocation(at), inner, at);
    return `${doc && `/** ${doc} */\n`}${field.getName()}${field.isOptional() ? '?' : ''}: ${text};`;
  });
  return `{\n${fields.join('\n')}\n}`;
}

/** @type {(node: import('ts-morph').Node) => string} */
function spelt(node) {
  const path = node
    .getSourceFile()
    .getFilePath()
    .replace(/^(.*)\/dist\/types\/(.*)\.d\.ts$/, '$1/dsl/$2.ts');
  const original = inferredIn(sources.getSourceFileOrThrow(path)).find((each) => each.getText() === node.getText());
  return `(${spell(node.getType(), [original.getType()], node)})`;
}

// Every edit resets the compiler, so all types are read first.
const edits = files.map((file) => [
  ...inferredIn(file).map((node) => ({ node, newText: spelt(node) })),
  ...file
    .getStatements()
    .filter((node) => /\bz\.(Zod|core)|from 'zod'/.test(node.getText()))
    .map((node) => ({ node, newText: '' })),
]);
files.forEach((file, index) => {
  const changes = edits[index].map(({ node, newText }) => ({
    span: { start: node.getStart(true), length: node.getEnd() - node.getStart(true) },
    newText,
  }));
  file.applyTextChanges(changes);
});
const imports = files.flatMap((file) => file.getImportDeclarations().flatMap((each) => each.getNamedImports()));
const dangling = imports.filter(
  (name) => !name.getImportDeclaration().getModuleSpecifierSourceFile()?.getExportedDeclarations().has(name.getName()),
);
for (const name of dangling) name.remove();

// The compiler spells the whole of `Model` for each built-in one, which comes to a fifth of all that a recipe's check parses.
const models = project
  .getSourceFileOrThrow(`${root}dist/types/catalogue/models.d.ts`)
  .getVariableDeclarationOrThrow('models');
const names = models
  .getType()
  .getProperties()
  .map((model) => `'${model.getName()}': Model;`);
models.setType(`{\n${names.join('\n')}\n}`);
await project.save();
