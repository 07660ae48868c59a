import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { pathWithTools } from './test/cluster/support/tools.js';

const slowSuites = {
  cluster: {},
  // Its files share one import of the corpus.
  corpus: { isolate: false, fileParallelism: false },
  fleet: { testTimeout: 1_200_000, hookTimeout: 1_200_000 },
  install: {},
  // One engine's start fills a core for half a minute.
  engines: { fileParallelism: false, testTimeout: 1_200_000, hookTimeout: 1_200_000 },
};

export default defineConfig({
  resolve: { alias: { benchsmith: fileURLToPath(new URL('dsl/index.ts', import.meta.url)) } },
  test: {
    // Timeouts only stop a hang. Speed is measured by `npm run bench`.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // The default leaves a core free, which on two cores would run one file at a time.
    maxWorkers: '100%',
    globalSetup: 'test/support/build.ts',
    env: { PATH: pathWithTools },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: Object.keys(slowSuites).map((suite) => `test/${suite}/**`),
          isolate: false,
          // Otherwise the npm package is tried: it downloads, and its one answer would outlive the test.
          env: { BENCHSMITH_SHELLCHECK: 'shellcheck' },
        },
      },
      ...Object.entries(slowSuites).map(([name, options]) => ({
        extends: true,
        test: { name, include: [`test/${name}/**/*.test.ts`], ...options },
      })),
      {
        extends: true,
        test: {
          name: 'slurm-22.05',
          // What differs between releases: grants, steps, MPI, heterogeneous jobs and accounting.
          // An old site has an old Bash too.
          include: ['test/cluster/{bash,engines,grants,status}.test.ts'],
          env: { BENCHSMITH_SLURM: '22.05', BENCHSMITH_BASH: '4.4' },
        },
      },
    ],
  },
});
