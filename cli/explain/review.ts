import type { Topic } from '../../dsl/explanation.js';

export const review: Topic = {
  title: 'Review and export',
  codes: {
    'unsound-recipes': {
      severity: 'error',
      cause: 'The command needs recipes without errors, and these have some. They are printed above this message.',
      example: '`benchsmith diff` is run while a recipe has a type error.',
      remedy: 'Mend those errors first. `benchsmith check` may say more, since it also checks types.',
    },
    'no-git': {
      severity: 'error',
      cause: 'Comparing with a commit needs git, which is not installed.',
      example: '`benchsmith diff` is run in a container without git.',
      remedy: 'Install git.',
    },
    'unknown-ref': {
      severity: 'error',
      cause: 'git does not know the commit to compare with, or the folder is not a git checkout.',
      example: '`--base origin/main` is used in a shallow clone that lacks that branch.',
      remedy: 'Fetch the commit, or name another. In a new repository, make the first commit.',
    },
    'unknown-image': {
      severity: 'error',
      cause: 'No allocation runs the image that `bump` is to replace.',
      example: 'Only the tag is given, and not the whole name.',
      remedy: "Give the old image in full. `benchsmith explain NAME` shows an allocation's image.",
    },
    'cannot-bump': {
      severity: 'error',
      cause: '`bump` found no edit that changes this image and nothing else, so it changed nothing.',
      example: "The recipe computes the image's name from several parts.",
      remedy: 'Write the image out in the recipe as one string.',
    },
    'changelog-missing': {
      severity: 'error',
      cause: 'A config key has changed, and no new entry of the changelog covers it.',
      example: 'A pull request changes a flag, and does not touch `perf-changelog.yaml`.',
      remedy: 'Run `benchsmith changelog --base REF`, where REF is the branch that you merge into.',
    },
    'changelog-edited': {
      severity: 'error',
      cause: 'An earlier entry of the changelog was changed or removed. The changelog may only grow at its end.',
      example: 'A merge put a new entry before older ones.',
      remedy: 'Restore the file from the base branch, and append your entry again.',
    },
    'invalid-changelog': {
      severity: 'error',
      cause: 'The changelog is not one YAML list to which an entry can be added.',
      example: 'The file holds a mapping.',
      remedy: 'Make it one list. Start each entry with `- config-keys:` at the start of a line.',
    },
    'same-artifacts': {
      severity: 'error',
      cause: 'Two jobs of a sweep would upload their results under one name, so one could replace the other.',
      example: 'Two benchmarks differ only in name, site or Slurm settings.',
      remedy: 'Sweep them separately, or give each its own `.labels({ configKey })`.',
    },
    'not-exported': {
      severity: 'warning',
      cause: 'InferenceX cannot run this allocation, so `export` left it out.',
      example:
        'It runs llama.cpp, or a custom workload for which InferenceX has no scenario. ' +
        'Or its config key has two images.',
      remedy: 'Make the change that the message names, or run the allocation with `benchsmith submit`.',
      see: 'inferencex.md#submitting-to-inferencex',
    },
    'not-carried': {
      severity: 'warning',
      cause: 'The allocation was exported, but InferenceX will run it differently in the way that the message says.',
      example: 'The benchmark has its own range ratio, client, chat encoder, local weights or eval limit.',
      remedy: "Remove the setting, or accept that InferenceX's results may differ from yours.",
      see: 'inferencex.md#submitting-to-inferencex',
    },
    'nothing-to-export': {
      severity: 'error',
      cause: 'InferenceX can run none of the chosen allocations.',
      example: 'Every one of them drew `not-exported`.',
      remedy: 'Mend the reasons that are printed above this message, or choose other allocations.',
    },
    'unknown-runner': {
      severity: 'warning',
      cause: 'The InferenceX checkout does not list the runner label that an exported entry uses.',
      example: 'The benchmark runs on a cluster of your own.',
      remedy: 'Add the label to the file that is named, or choose another with `.labels({ runner })`.',
    },
    'older-checkout': {
      severity: 'error',
      cause: 'The InferenceX checkout has the older layout, which rejects what `export` writes. Nothing was written.',
      example: 'Its master configs name recipes with `CONFIG_FILE=`.',
      remedy: 'Update the checkout to one whose master configs have `srt-recipe-dir`.',
    },
  },
};
