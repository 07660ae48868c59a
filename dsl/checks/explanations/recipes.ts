import { onSglang } from '../../engines/examples.js';
import type { Topic } from '../../explanation.js';

export const recipes: Topic = {
  title: 'Recipe files',
  codes: {
    syntax: {
      severity: 'error',
      cause: 'A recipe is not valid TypeScript.',
      example: 'A bracket is never closed.',
      remedy: "Mend the line, as the compiler's message says.",
    },
    type: {
      severity: 'error',
      cause:
        'The TypeScript compiler refuses a line of a recipe. A name may be misspelt, ' +
        'or a value may be of the wrong kind.',
      example: 'The name of an eval is misspelt.',
      recipe: onSglang(".eval('gsm8')"),
      remedy: "Mend the line, as the compiler's message says. Your editor shows the same error.",
    },
    'recipe-threw': {
      severity: 'error',
      cause: 'Code in a recipe threw an error. It may be the module itself, or a function that gives a setting.',
      example: 'A recipe reads a file that is not there.',
      remedy: 'Mend the code at the line that is named.',
    },
    'check-failed': {
      severity: 'error',
      cause: 'A check that you wrote with `defineCheck()` threw, or returned something other than findings.',
      example: 'The check is an `async` function.',
      remedy: 'Mend the check. It must return `{ message }`, a list of those, or nothing.',
      see: 'reference/dsl.md#definecheck',
    },
    'no-recipes': {
      severity: 'error',
      cause:
        'The command found no recipe to read. The folder may be missing or empty, ' +
        'or `import` could use none of its files.',
      example: '`benchsmith generate` is run outside a project.',
      remedy:
        "Run it in the project's folder, or name the folder with `--recipes`. " +
        '`benchsmith init` makes a new project.',
    },
    'no-benchmarks': {
      severity: 'error',
      cause: 'A file in the recipes folder exports no benchmark.',
      example: 'A file holds only constants for other recipes.',
      remedy: 'Export a benchmark. If the file is only for importing, start its name with `_`.',
    },
    'unreadable-file': {
      severity: 'error',
      cause:
        'A file is missing or damaged, or is not in the form that the command reads. ' +
        '`import` leaves such a file out and goes on.',
      example: 'A recipe is saved as UTF-16, or a result file is cut short.',
      remedy: 'Check the path. Save text as UTF-8. For a damaged result, run the job again.',
    },
    'missing-step': {
      severity: 'error',
      cause: 'A benchmark lacks a call that it needs.',
      example: 'It has no `.conc()`, or no image.',
      remedy: 'Add the calls that the message lists.',
    },
    'invalid-value': {
      severity: 'error',
      cause: 'A call, an option or an imported field has a value that it cannot take.',
      example: 'A concurrency is 0.',
      recipe: onSglang('.conc([0, 8])'),
      remedy: 'Give a value of the form that the message states.',
    },
    'unknown-cluster': {
      severity: 'error',
      cause: 'No cluster has this name. In a recipe, the name came from somewhere that the types could not check.',
      example: '`benchsmith doctor --cluster h2000`',
      remedy: 'Choose a name from the message, or describe your own cluster with `defineCluster()`.',
      see: 'reference/dsl.md#cluster',
    },
    'unknown-model': {
      severity: 'error',
      cause: 'No built-in model has this name. The name came from somewhere that the types could not check.',
      example: 'A recipe reads a misspelt name from a JSON file.',
      remedy: 'Choose a name from the message, or describe your own model with `defineModel()`.',
      see: 'reference/dsl.md#models',
    },
    'unknown-eval': {
      severity: 'error',
      cause: 'No eval has this name. The name came from somewhere that the types could not check.',
      example: 'A recipe reads a misspelt name from a JSON file.',
      remedy: 'Choose a name from the message, or define your own eval.',
      see: 'reference/dsl.md#eval',
    },
    'duplicate-name': {
      severity: 'error',
      cause:
        'Two benchmarks would write the same files. Names that differ only in case count as one, ' +
        "and `srtslurm` is taken by the cluster's own file.",
      example: "Two benchmarks both have `.name('base')`.",
      remedy: 'Give one of them another `.name()`.',
    },
    'duplicate-workflows': {
      severity: 'error',
      cause: 'A project has one set of GitHub workflows, and this one describes several.',
      example: 'Two recipes export `githubWorkflows()`.',
      remedy: 'Keep one of them.',
    },
    'too-large': {
      severity: 'error',
      cause:
        "A file, a sweep or a project is beyond one of benchsmith's limits. For `matrix`, " +
        'there are more jobs than GitHub runs.',
      example: 'A range has a billion values.',
      recipe: onSglang('.conc(range(1, 1e9))'),
      remedy: 'Narrow the sweep or split the file, to stay within the limit that the message states.',
      see: 'reference/diagnostics.md#limits',
    },
    'bad-catalogue': {
      severity: 'error',
      cause: 'A catalogue of flags under `recipes/flags/` cannot be read.',
      example: 'The file has merge conflicts.',
      remedy: 'Delete it, or save it again with `benchsmith flags`.',
    },
  },
};
