/** The places in recipe source where an image is written, or could be. */
import { type Expression, Node, type SourceFile, SyntaxKind } from 'ts-morph';
import type { SourceEdit } from './source-edit.js';

export function replaceLiterals(source: SourceFile, old: string, replacement: string): SourceEdit[] {
  return [SyntaxKind.StringLiteral, SyntaxKind.NoSubstitutionTemplateLiteral]
    .flatMap((kind) => source.getDescendantsOfKind(kind))
    .filter((literal) => literal.getText().slice(1, -1) === old)
    .map((literal) => ({
      file: source.getFilePath(),
      start: literal.getStart() + 1,
      end: literal.getEnd() - 1,
      text: replacement,
    }));
}

/** A benchmark expression, after which a call can be added. */
export interface Site {
  /** Ends in `.image()`, which overrides every call before it. */
  readonly setsImage: boolean;
  append(call: string): SourceEdit;
}

const methodOf = (node: Node): Node | undefined =>
  Node.isCallExpression(node)
    ? node.getExpressionIfKind(SyntaxKind.PropertyAccessExpression)?.getNameNode()
    : undefined;

/** Whether an expression's value is handed on whole, rather than having a method called on it or being a name. */
function isHandedOn(node: Node): boolean {
  const parent = node.getParent();
  if (Node.isVariableDeclaration(parent) || Node.isPropertyAssignment(parent)) return parent.getInitializer() === node;
  if (Node.isCallExpression(parent)) return parent.getExpression() !== node;
  if (Node.isConditionalExpression(parent)) return parent.getCondition() !== node;
  return [
    Node.isArrayLiteralExpression,
    Node.isExportAssignment,
    Node.isReturnStatement,
    Node.isArrowFunction,
    Node.isParenthesizedExpression,
  ].some((is) => is(parent));
}

/** In a chain that gives each call a line, the line break and indent before its last. */
function breakBefore(node: Expression): string {
  const trivia = methodOf(node)?.getPreviousSibling()?.getFullText() ?? '';
  return /\r?\n[ \t]*(?=\.$)/.exec(trivia)?.[0] ?? '';
}

export function sitesIn(source: SourceFile): Site[] {
  const quote = source.getFirstDescendantByKind(SyntaxKind.StringLiteral)?.getText()[0] ?? "'";
  return source
    .getDescendants()
    .filter((node) => Node.isCallExpression(node) || Node.isIdentifier(node) || Node.isPropertyAccessExpression(node))
    .map((node) => ({ node, setsImage: methodOf(node)?.getText() === 'image' }))
    .filter(
      ({ node, setsImage }) => (setsImage || isHandedOn(node)) && node.getType().getSymbol()?.getName() === 'Benchmark',
    )
    .map(({ node, setsImage }) => {
      const [file, end, gap] = [source.getFilePath(), node.getEnd(), breakBefore(node)];
      return { setsImage, append: (call) => ({ file, start: end, end, text: gap + call.replaceAll("'", quote) }) };
    });
}
