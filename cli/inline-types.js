// Spells out each type that the declarations infer from a schema, and drops the schemas. Recipes then type-check in
// half the time, since zod's own typings are never loaded, and editors show plain option types.
import { fileURLToPath, URL } from 'node:url';
import { Project, ts } from 'ts-morph';

const project = new Project({ compilerOptions: { strict: true, module: ts.ModuleKind.NodeNext, types: [] } });
const all = project.addSourceFilesAtPaths(fileURLToPath(new URL('../dist/types/**/*.d.ts', import.meta.url)));
const files = all.filter((file) => file.getImportDeclaration('zod'));
const format = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.InTypeAlias;

// Every edit resets the compiler, so all types are read first.
const edits = files.map((file) => [
  ...file
    .getDescendantsOfKind(ts.SyntaxKind.TypeReference)
    .filter((node) => /^z\.(infer|input|output)</.test(node.getText()))
    .map((node) => ({ node, newText: `(${node.getType().getText(node, format)})` })),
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
await project.save();
