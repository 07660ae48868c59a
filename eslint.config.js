import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createJiti } from 'jiti';
import tseslint from 'typescript-eslint';

const source = '{cli,dsl,generators,importer,results}/**/*.ts';

/** The other top-level folders that each may import. */
const mayImport = {
  dsl: [],
  generators: ['dsl'],
  importer: ['dsl'],
  results: ['dsl'],
  cli: ['dsl', 'generators', 'importer', 'results'],
  recipes: [],
};

/** Every folder and file in dsl/, from the top layer down. A part may import its own layer and those below. */
export const layers = {
  api: ['index', 'one-off'],
  planning: [
    'plan',
    'resolve',
    'checks',
    'memory',
    'unused-calls',
    'define-check',
    'select-evals',
    'workflows',
    'describe-stage',
  ],
  language: ['builder', 'catalogue'],
  outputs: ['assembly', 'preparation', 'services', 'clients', 'inferencex', 'identity', 'risk', 'diff'],
  deployment: ['allocation', 'placement', 'srt'],
  serving: ['engines', 'frontends'],
  terms: ['launch', 'flags', 'finding', 'golden', 'sweeps', 'search', 'slurm-request'],
  data: [
    'schema',
    'blanks',
    'stored-plan',
    'problem',
    'diagnostic',
    'explanation',
    'limits',
    'data',
    'sha256',
    'package-path',
    'plural',
  ],
};

const anyOf = (names) => `(${names.join('|')})`;
const refuseImports = (...patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });

function otherFolders(folder) {
  const banned = [...Object.keys(mayImport), 'test'].filter((each) => ![folder, ...mayImport[folder]].includes(each));
  return {
    regex: `^(\\.\\./)+${anyOf(banned)}/`,
    message: `Imports flow one way: see docs/architecture.md for what ${folder}/ may use.`,
  };
}

const { engineName, frontendName } = await createJiti(import.meta.url).import('./dsl/schema/deployment.ts');
// Many other settings can be `none` too.
const name = anyOf([...engineName.options, ...frontendName.options].filter((each) => each !== 'none'));
const useTrait = 'Only dsl/engines/ and dsl/frontends/ know an engine or a frontend by name. Ask for a trait.';

/** A recipe has a `dynamo` block under any frontend, so its readers and writers may use the file that describes it. */
const namedFolder = { regex: `/(engines|frontends)/(?!dynamo/recipe\\.js)${name}[/.]`, message: useTrait };

const oneWayImports = Object.keys(mayImport).map((folder) => ({
  files: [`${folder}/**`],
  rules: refuseImports(otherFolders(folder), namedFolder),
}));

// The same relative path means another part at another depth, so each depth has its own pattern.
const downwardImports = Object.entries(layers).flatMap(([layer, parts], index) => {
  const above = Object.values(layers).slice(0, index).flat();
  return [0, 1, 2, 3].map((depth) => ({
    files: parts.map((part) => `dsl/${part}${'/*'.repeat(depth)}.ts`),
    rules: refuseImports(otherFolders('dsl'), ...(layer === 'serving' ? [] : [namedFolder]), {
      regex: `^(${depth ? '\\.\\./'.repeat(depth) : '\\./'}${anyOf(above)}(/|\\.js$)|benchsmith$)`,
      message: `That lies above the ${layer} layer of dsl/: see docs/architecture.md.`,
    }),
  }));
});

const unlistedParts = {
  files: ['dsl/**/*.ts'],
  ignores: downwardImports.flatMap(({ files }) => files),
  rules: {
    'no-restricted-syntax': ['error', { selector: 'Program', message: 'Give this part a layer in eslint.config.js.' }],
  },
};

const names = [
  `Literal[value=/^${name}$/]`,
  `Literal[regex.pattern=/\\b${name}\\b/]`,
  `TemplateLiteral[expressions.length=0] > [value.raw=/^${name}$/]`,
  `MemberExpression[computed=false][property.name=/^${name}$/]`,
  `Property[computed=false][key.name=/^${name}$/]`,
  'BinaryExpression[left.property.name="kind"][right.value="none"]',
];

const noNames = {
  files: [source],
  ignores: [
    'dsl/{engines,frontends}/**',
    // These list names, or choose one.
    'dsl/schema/deployment.ts',
    'dsl/catalogue/**',
    'dsl/flags/{catalogue.ts,data/*}',
    'cli/flags/update/**',
  ],
  rules: { 'no-restricted-syntax': ['error', ...names.map((selector) => ({ selector, message: useTrait }))] },
};

export default defineConfig(
  { ignores: ['dist/', 'runs/', '.cache/', 'test/**/fixtures/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  { files: [source], rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' } },
  oneWayImports,
  downwardImports,
  noNames,
  unlistedParts,
);
