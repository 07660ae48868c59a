/** Has the `.image()` calls that a bump adds share a constant, so that the next bump edits one line. */
import { dirname, relative, sep } from 'node:path';
import { type SourceFile, SyntaxKind } from 'ts-morph';
import { groupBy } from '../../dsl/data.js';
import { ImagesModule } from '../emit/images.js';
import type { SourceEdit } from './source-edit.js';

/** The only strings in an added call are images. */
const quoted = /(['"])(.*?)\1/g;

const identifiersIn = (source: SourceFile): string[] =>
  source.getDescendantsOfKind(SyntaxKind.Identifier).map((identifier) => identifier.getText());

/** How a file refers to a constant of `module`, and what it must import for that. */
function referenceTo(name: string, source: SourceFile, module: string): { code: string; binding?: string } {
  const imports = source
    .getImportDeclarations()
    .filter((each) => !each.isTypeOnly() && each.getModuleSpecifierSourceFile()?.getFilePath() === module);
  const [namespace] = imports.flatMap((each) => each.getNamespaceImport() ?? []);
  if (namespace) return { code: `${namespace.getText()}.${name}` };
  const named = imports.flatMap((each) => each.getNamedImports()).find((each) => each.getName() === name);
  if (named) return { code: named.getAliasNode()?.getText() ?? name };
  const taken = identifiersIn(source);
  let code = name;
  while (taken.includes(code)) code += '_image';
  return { code, binding: code === name ? name : `${name} as ${code}` };
}

function importOf(bindings: readonly string[], source: SourceFile, module: string): SourceEdit {
  const file = source.getFilePath();
  const path = relative(dirname(file), module).split(sep).join('/').replace(/ts$/, 'js');
  const last = source.getImportDeclarations().at(-1);
  const quote = last?.getModuleSpecifier().getText()[0] ?? "'";
  const statement = `import { ${bindings.join(', ')} } from ${quote}${path.replace(/^(?!\.)/, './')}${quote};`;
  const lineEnd = /\r?\n/.exec(source.getFullText())?.[0] ?? '\n';
  const start = last ? (last.getTrailingCommentRanges().at(-1) ?? last).getEnd() : 0;
  return { file, start, end: start, text: last ? lineEnd + statement : statement + lineEnd };
}

/**
 * Names each image that the calls would spell twice, or that `module` names already. `text` is that module's, if it
 * exists. Returns the calls with their imports, and the text to add to the module.
 */
export function withImageConstants(
  calls: readonly SourceEdit[],
  sources: readonly SourceFile[],
  module: string,
  text: string | undefined,
): { edits: SourceEdit[]; added: string } {
  const images = new ImagesModule(text, sources.flatMap(identifiersIn));
  const known = images.names.size;
  const spelled = calls.flatMap((call) => [...call.text.matchAll(quoted)].map(([, , image]) => image!));
  for (const [image, { length }] of groupBy(spelled, (image) => image)) if (length > 1) images.nameOf(image);

  const edits = [...groupBy(calls, ({ file }) => file)].flatMap(([file, own]) => {
    if (file === module) return own;
    const source = sources.find((each) => each.getFilePath() === file)!;
    const bindings = new Set<string>();
    const named = (literal: string, _: string, image: string): string => {
      if (!images.names.has(image)) return literal;
      const { code, binding } = referenceTo(images.names.get(image)!, source, module);
      if (binding) bindings.add(binding);
      return code;
    };
    const rewritten = own.map((call) => ({ ...call, text: call.text.replace(quoted, named) }));
    return bindings.size > 0 ? [importOf([...bindings].sort(), source, module), ...rewritten] : rewritten;
  });
  return { edits, added: images.names.size > known ? images.text.slice(text?.length ?? 0) : '' };
}
