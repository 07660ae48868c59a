/** Puts the compiler's findings in the DSL's words. */
import { closest } from 'fastest-levenshtein';
import type * as Morph from 'ts-morph';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import { didYouMean } from '../../dsl/flags/suggest.js';
import { ts } from './recipe-project.js';

const unknownProperty = new Set([2353, 2561]);

function unknownOption(key: Morph.Node | undefined): string | undefined {
  const type = key?.getFirstAncestorByKind(ts.SyntaxKind.ObjectLiteralExpression)?.getContextualType();
  if (!key || !type) return undefined;
  const names = (type.isUnion() ? type.getUnionTypes() : [type]).flatMap((each) =>
    each.getProperties().map((property) => property.getName()),
  );
  return names.length > 0
    ? `There is no option called ${key.getText()} here. Did you mean ${closest(key.getText(), names)}?`
    : undefined;
}

const notAssignable = new Set([2322, 2345, 2820]);

/** For a string that is none of those which its place takes. The compiler points at an option's name, not its value. */
function choicesFor(node: Morph.Node | undefined): { given: string; advice: string } | undefined {
  const value = node?.getParentIfKind(ts.SyntaxKind.PropertyAssignment)?.getInitializer() ?? node;
  const literal = value?.asKind(ts.SyntaxKind.StringLiteral);
  const members = literal?.getContextualType()?.getUnionTypes() ?? [];
  const names = members.map((each) => each.getLiteralValue()).filter((name) => typeof name === 'string');
  const given = literal?.getLiteralValue();
  if (given === undefined || names.length === 0 || names.includes(given)) return undefined;
  return { given, advice: didYouMean(given, names) ?? `Choose from ${names.sort().join(', ')}.` };
}

function messageOf(found: Morph.ts.Diagnostic, file: Morph.SourceFile): string {
  const full = ts.flattenDiagnosticMessageText(found.messageText, '\n');
  // The DSL's types carry their own sentences, which say more than the compiler's words around them.
  const sentences = new Set([...full.matchAll(/Misuse<"(.*?)">/g)].map((match) => match[1]));
  const node = file.getDescendantAtPos(found.start ?? 0);
  const choices = notAssignable.has(found.code) ? choicesFor(node) : undefined;
  if (sentences.size > 0) return [...sentences, ...(choices ? [choices.advice] : [])].join(' ');
  if (choices) return `'${choices.given}' is not a choice here. ${choices.advice}`;
  const option = unknownProperty.has(found.code) ? unknownOption(node) : undefined;
  return option ?? full.replace(/'[^'\n]{200,}'/g, (type) => `${type.slice(0, 80)}...'`);
}

export function diagnosticOf(found: Morph.ts.Diagnostic, file: Morph.SourceFile, code: 'syntax' | 'type'): Diagnostic {
  const line = file.compilerNode.getLineAndCharacterOfPosition(found.start ?? 0).line + 1;
  return {
    code,
    severity: 'error',
    message: messageOf(found, file),
    place: { file: file.getFilePath(), line },
    allocations: [],
  };
}
