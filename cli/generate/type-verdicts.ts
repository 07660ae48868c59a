/** Asks the compiler what is wrong in each recipe. */
import { basename, dirname, join } from 'node:path';
import type * as Morph from 'ts-morph';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import { apiFile } from './api-file.js';
import { loadFiles, recipeProject } from './recipe-project.js';
import { diagnosticOf } from './type-errors.js';

export interface Question {
  readonly files: readonly string[];
  /** Loaded beside them, so that no verdict depends on which files are asked about together. */
  readonly ambient: readonly string[];
}

export interface FileVerdict {
  readonly file: string;
  readonly diagnostics: readonly Diagnostic[];
  /** The text of the file and of all that it imports, benchsmith aside. */
  readonly inputs: readonly (readonly [file: string, text: string])[];
}

const projects = new Map<boolean, Morph.Project>();

/**
 * The engines' flags only serve an editor's suggestions, as any flag takes any value. Comparing each object of flags with
 * those hundreds of names would be most of the check.
 */
function emptyChecker(withNodeTypes: boolean): Morph.Project {
  const project = recipeProject([], withNodeTypes);
  const typings = join(dirname(apiFile), 'flags', basename(apiFile).replace('index', 'typings'));
  // Unless it depends on the engine, messages say `E` in place of the engine's name.
  const stub = 'export type KnownFlags<E> = E extends string ? Record<never, never> : never;';
  project.createSourceFile(typings, stub, { overwrite: true });
  return project;
}

function check({ files, ambient }: Question, withNodeTypes: boolean): FileVerdict[] {
  const project = loadFiles(projects.get(withNodeTypes) ?? emptyChecker(withNodeTypes), [...files, ...ambient]);
  projects.set(withNodeTypes, project);
  const roots = files.map((file) => project.getSourceFileOrThrow(file));
  const program = project.getProgram().compilerObject;

  return roots.map((root) => {
    const inputs = new Set([root, ...ambient.map((file) => project.getSourceFileOrThrow(file))]);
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
function checkBatch(question: Question): FileVerdict[] {
  const first = check(question, false);
  const failed = first
    .filter(({ diagnostics }) => diagnostics.some(({ code }) => code === 'type'))
    .map(({ file }) => file);
  return [
    ...first.filter(({ file }) => !failed.includes(file)),
    ...(failed.length > 0 ? check({ ...question, files: failed }, true) : []),
  ];
}

/** Bounds the compiler's memory, whatever the size of the project. */
const batchSize = 50;

export function verdictsOn({ files, ambient }: Question): FileVerdict[] {
  const verdicts: FileVerdict[] = [];
  for (let start = 0; start < files.length; start += batchSize)
    verdicts.push(...checkBatch({ files: files.slice(start, start + batchSize), ambient }));
  return verdicts;
}
