import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type * as Morph from 'ts-morph';
import { apiFile } from './api-file.js';

// Importing a CommonJS package this large would first scan all of it for exports.
const require = createRequire(import.meta.url);
const morph = require('ts-morph') as typeof Morph;
export const ts: typeof Morph.ts = morph.ts;

/** Recipes and what they import, as the compiler sees them wherever they are. */
export function recipeProject(files: readonly string[], withNodeTypes = false): Morph.Project {
  const project = new morph.Project({
    compilerOptions: {
      target: ts.ScriptTarget.ES2023,
      lib: ['lib.es2023.d.ts'],
      module: ts.ModuleKind.Preserve,
      moduleDetection: ts.ModuleDetectionKind.Force,
      strict: true,
      noEmit: true,
      noErrorTruncation: true,
      skipLibCheck: true,
      allowImportingTsExtensions: true,
      paths: { benchsmith: [apiFile] },
      types: withNodeTypes ? ['node'] : [],
      typeRoots: [dirname(dirname(require.resolve('@types/node/package.json')))],
    },
  });
  return files.length > 0 ? loadFiles(project, files) : project;
}

/** Makes these files, as they now are on disk, the project's recipes. benchsmith's own stay parsed. */
export function loadFiles(project: Morph.Project, files: readonly string[]): Morph.Project {
  const isOwn = (path: string): boolean => path.startsWith(`${dirname(apiFile)}/`) || path.includes('/node_modules/');
  for (const source of project.getSourceFiles()) if (!isOwn(source.getFilePath())) source.forget();
  for (const file of files) project.addSourceFileAtPath(file);
  project.resolveSourceFileDependencies();
  return project;
}
