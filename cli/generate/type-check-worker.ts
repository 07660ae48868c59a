/** Type-checks recipes on a thread of its own, while the main one resolves and renders them. */
import { parentPort } from 'node:worker_threads';
import type * as Morph from 'ts-morph';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import { apiFile } from './api-file.js';
import { loadFiles, recipeProject } from './recipe-project.js';
import { diagnosticOf } from './type-errors.js';

export interface FileVerdict {
  readonly file: string;
  readonly diagnostics: readonly Diagnostic[];
  /** The text of the file and of all that it imports, benchsmith aside. */
  readonly inputs: readonly (readonly [file: string, text: string])[];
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
    const own = [...inputs].filter((input) => !input.isInNodeModules());
    const syntax = own.flatMap((file) =>
      program
        .getSyntacticDiagnostics(file.compilerNode)
        .slice(0, 1)
        .map((found) => diagnosticOf(found, file, 'syntax')),
    );
    const types = (): Diagnostic[] =>
      own.flatMap((file) =>
        program.getSemanticDiagnostics(file.compilerNode).map((found) => diagnosticOf(found, file, 'type')),
      );
    return {
      file: root.getFilePath(),
      diagnostics: syntax.length > 0 ? syntax : types(),
      inputs: [...inputs].map((input) => [input.getFilePath(), input.getFullText()]),
    };
  });
}

/** Node's typings are slow to load and few recipes use them, so they are tried only where a check fails without. */
function checkBatch(files: readonly string[]): FileVerdict[] {
  const first = check(files, false);
  const failed = first
    .filter(({ diagnostics }) => diagnostics.some(({ code }) => code === 'type'))
    .map(({ file }) => file);
  return [...first.filter(({ file }) => !failed.includes(file)), ...(failed.length > 0 ? check(failed, true) : [])];
}

/** Bounds the compiler's memory, whatever the size of the project. */
const batchSize = 50;

parentPort?.on('message', (files: readonly string[]) => {
  const verdicts: FileVerdict[] = [];
  for (let start = 0; start < files.length; start += batchSize)
    verdicts.push(...checkBatch(files.slice(start, start + batchSize)));
  parentPort?.postMessage(verdicts);
});
