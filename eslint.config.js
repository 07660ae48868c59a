import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const mayImport = {
  dsl: [],
  generators: ['dsl'],
  importer: ['dsl'],
  results: ['dsl'],
  recipes: [],
};
const folders = [...Object.keys(mayImport), 'cli', 'test'];

const oneWayImports = Object.entries(mayImport).map(([folder, allowed]) => {
  const banned = folders.filter((other) => other !== folder && !allowed.includes(other));
  const pattern = {
    regex: `^(\\.\\./)+(${banned.join('|')})/`,
    message: `Imports flow one way: see docs/architecture.md for what ${folder}/ may use.`,
  };
  return { files: [`${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] } };
});

export default defineConfig(
  { ignores: ['dist/', 'runs/', '.cache/', 'test/**/fixtures/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['{cli,dsl,generators,importer,results}/**/*.ts'],
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
  },
  oneWayImports,
);
