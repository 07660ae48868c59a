import type { Topic } from '../../dsl/explanation.js';

export const output: Topic = {
  title: 'The output folder',
  codes: {
    shellcheck: {
      severity: 'error',
      cause: 'ShellCheck found a fault in a generated script, or failed to run.',
      example: 'The `shellcheck` program crashes.',
      remedy: 'Mend the line or the program that the message names.',
      see: 'reference/commands.md#generate-shellcheck',
    },
    'no-shellcheck': {
      severity: 'warning',
      except: 'It is an error with `--check`.',
      cause: 'ShellCheck is not installed, so the generated scripts were not checked.',
      example: 'A new machine has no `shellcheck`.',
      remedy: 'Install ShellCheck.',
      see: 'reference/commands.md#generate-shellcheck',
    },
    'foreign-file': {
      severity: 'error',
      cause: 'A file that benchsmith did not write is where one of its own must go. benchsmith leaves it alone.',
      example: 'A script of your own in `generated/` has the name of an allocation.',
      remedy: 'Move the file, or choose another `--out` or another `.name()`.',
    },
    'bad-manifest': {
      severity: 'error',
      cause: '`manifest.json` cannot be read, so benchsmith cannot tell which generated files are its own.',
      example: 'The file has merge conflicts.',
      remedy: "Take either side's copy, and generate again.",
    },
    'newer-format': {
      severity: 'error',
      cause: 'A later release of benchsmith wrote this file, in a format that this one does not know.',
      example: 'A colleague generated the folder after upgrading.',
      remedy: 'Upgrade benchsmith.',
      see: 'formats.md',
    },
    locked: {
      severity: 'error',
      cause: 'Another `generate` has held the output folder for too long.',
      example: 'A second terminal is generating into the same folder.',
      remedy: 'Let it finish, or stop it.',
    },
    system: {
      severity: 'error',
      cause: 'The operating system refused to read or write something.',
      example: 'The disk is full or read-only.',
      remedy: "Mend what the system's message names.",
    },
  },
};
