import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { format } from 'prettier';
import { type ClusterOptions, defineCluster } from '../../dsl/builder/profile.js';
import { displayPath } from '../../dsl/problem.js';
import { githubWorkflows } from '../../dsl/workflows.js';
import type { GeneratedFile } from '../../generators/file.js';
import { quote } from '../../generators/quote.js';
import { renderTemplate } from '../../generators/template.js';
import { workflowFiles } from '../../generators/workflows/index.js';
import { replaceFile } from '../replace-files.js';
import { draftProfile, exampleProfile } from './draft-profile.js';
import { packageFile } from './package-file.js';

export interface InitOptions {
  readonly fromSlurm?: boolean;
  readonly partition?: string;
}

const tsconfig = {
  compilerOptions: {
    target: 'es2023',
    module: 'preserve',
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    types: ['node'],
  },
  include: ['recipes'],
};

const lineFiles = {
  '.gitignore': ['node_modules/', '/runs/', '/.cache/', '/InferenceX', '/report.html', 'slurm-*.out', '__pycache__/'],
  '.gitattributes': [
    '*.sh text eol=lf',
    'generated/** text eol=lf',
    'generated/*.json linguist-generated',
    'generated/plan.json -diff',
  ],
};

function exampleImage({ containers, gpu }: ClusterOptions): string | undefined {
  if (containers === 'none') return undefined;
  const rocm = /mi3[02]/.test(gpu?.type ?? '') ? 'rocm720-mi30x' : 'rocm720-mi35x';
  return `lmsysorg/sglang:v0.5.16-${gpu?.vendor === 'amd' ? rocm : 'cu130'}`;
}

export async function newFiles(profile: ClusterOptions): Promise<GeneratedFile[]> {
  const values = { profile: JSON.stringify(profile), image: JSON.stringify(exampleImage(profile)) };
  const recipes = ['_site', 'example', 'ci'].map(async (name) => {
    const source = renderTemplate(`project/${name.replace('_', '')}.ts.hbs`, values);
    return {
      path: `recipes/${name}.ts`,
      text: await format(source, { parser: 'typescript', singleQuote: true, printWidth: 120 }),
    };
  });
  return [
    ...(await Promise.all(recipes)),
    { path: 'tsconfig.json', text: `${JSON.stringify(tsconfig, undefined, 2)}\n` },
    ...workflowFiles(githubWorkflows().settings, { recipes: 'recipes', out: 'generated' }),
  ];
}

const textOf = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8') : '');

function withLines(text: string, lines: readonly string[]): string {
  const present = new Set(text.split('\n').map((line) => line.trim()));
  const added = lines.filter((line) => !present.has(line)).map((line) => `${line}\n`);
  return added.length === 0 ? text : `${text}${/[^\n]$/.test(text) ? '\n' : ''}${added.join('')}`;
}

export async function init(folder: string, { fromSlurm, partition }: InitOptions): Promise<void> {
  const project = resolve(folder);
  const profile = fromSlurm || partition ? draftProfile(project, partition) : exampleProfile;
  defineCluster(profile);
  // Everything is worked out before anything is written, so that bad input leaves the folder as it was.
  const created = await newFiles(profile);
  const extended = [
    { path: 'package.json', text: packageFile(project) },
    ...Object.entries(lineFiles).map(([path, lines]) => ({
      path,
      text: withLines(textOf(join(project, path)), lines),
    })),
  ];

  for (const file of [...created, ...extended]) {
    const target = join(project, file.path);
    const existed = existsSync(target);
    const keep = existed && (created.includes(file) || textOf(target) === file.text);
    if (!keep) replaceFile(target, file.text);
    console.error(`${keep ? 'kept   ' : existed ? 'updated' : 'created'} ${displayPath(target)}`);
  }
  if (profile.paths?.hubCache) mkdirSync(profile.paths.hubCache, { recursive: true });
  const enter = project === resolve('.') ? '' : `cd ${quote(folder)} && `;
  const install = existsSync(join(project, 'node_modules/benchsmith')) ? '' : 'npm install && ';
  console.error(`\nCheck the profile in recipes/_site.ts, then: ${enter}${install}npm run generate`);
}
