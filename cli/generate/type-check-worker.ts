/** Type-checks recipes on a thread of its own, while the main one resolves and renders them. */
import { parentPort } from 'node:worker_threads';
import type * as Morph from 'ts-morph';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import { apiFile } from './api-file.js';
import { loadFiles, recipeProject, ts } from './recipe-project.js';

export interface FileVerdict {
  readonly file: string;
  readonly diagnostics: readonly Diagnostic[];
  /** The text of the file and of all that it imports, benchsmith aside. */
  readonly inputs: readonly (readonly [file: string, text: string])[];
}

function diagnosticOf(found: Morph.ts.Diagnostic, file: Morph.ts.SourceFile, code: string): Diagnostic {
  const full = ts.flattenDiagnosticMessageText(found.messageText, '\n  ');
  // The DSL's types carry their own sentences, which say more than the compiler's words around them.
  const sentences = new Set([...full.matchAll(/Misuse<"(.*?)">/g)].map((match) => match[1]));
  const message =
    sentences.size > 0
      ? [...sentences].join(' ')
      : full.replace(/'[^'\n]{200,}'/g, (type) => `${type.slice(0, 80)}...'`);
  const line = file.getLineAndCharacterOfPosition(found.start ?? 0).line + 1;
  return { code, severity: 'error', message, place: { file: file.fileName, line }, allocations: [] };
}

const projects = new Map<boolean, Morph.Project>();

function check(files: readonly string[], withNodeTypes: boolean): FileVerdict[] {
  const known = projects.get(withNodeTypes);
  const project = known ? loadFiles(known, files) : recipeProject(files, withNodeTypes);
  projects.set(withNodeTypes, project);
  const roots = files.map((file) => project.getSourceFileOrThrow(file));
  const program = project.getProgram().compilerObject;

  return roots.map((root) => {
    const inputs = new Set([root]);
    for (const input of inputs) {
      for (const imported of input.getReferencedSourceFiles())
        if (imported.getFilePath() !== apiFile) inputs.add(imported);
    }
    const own = [...inputs].filter((input) => !input.isInNodeModules()).map((input) => input.compilerNode);
    const syntax = own.flatMap((file) =>
      program
        .getSyntacticDiagnostics(file)
        .slice(0, 1)
        .map((found) => diagnosticOf(found, file, 'syntax')),
    );
    const types = (): Diagnostic[] =>
      own.flatMap((file) => program.getSemanticDiagnostics(file).map((found) => diagnosticOf(found, file, 'type')));
    return {
      file: root.getFilePath(),
      diagnostics: syntax.length > 0 ? syntax : types(),
      inputs: [...inputs].map((input) => [input.getFilePath(), input.getFullText()]),
    };
  });
}

parentPort?.on('message', (files: readonly string[]) => {
  // Node's typings are slow to load and few recipes use them, so they are tried only where a check fails without.
  const first = check(files, false);
  const failed = first
    .filter(({ diagnostics }) => diagnostics.some(({ code }) => code === 'type'))
    .map(({ file }) => file);
  const second = failed.length > 0 ? check(failed, true) : [];
  parentPort?.postMessage([...first.filter(({ file }) => !failed.includes(file)), ...second]);
});
