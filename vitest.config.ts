import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { pathWithTools } from './test/cluster/support/tools.js';

const slowSuites = ['cluster', 'corpus', 'install'];

export default defineConfig({
  resolve: { alias: { benchsmith: fileURLToPath(new URL('dsl/index.ts', import.meta.url)) } },
  test: {
    // Timeouts only stop a hang. Speed is measured by `npm run bench`.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    env: { PATH: pathWithTools },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: slowSuites.map((suite) => `test/${suite}/**`),
          isolate: false,
        },
      },
      ...slowSuites.map((name) => ({ extends: true, test: { name, include: [`test/${name}/**/*.test.ts`] } })),
    ],
  },
});
