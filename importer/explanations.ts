import type { Topic } from '../dsl/explanation.js';

export const importing: Topic = {
  title: 'Importing and reading YAML',
  codes: {
    'invalid-yaml': {
      severity: 'error',
      cause: 'A file is not valid YAML. `import` leaves it out and goes on.',
      example: 'A quote is never closed, or an anchor is defined twice.',
      remedy: 'Mend the line that is named.',
    },
    'invalid-recipe': {
      severity: 'error',
      cause:
        'A file is YAML, but not an srt-slurm recipe that can be read. `import` leaves the file, ' +
        'or that variant of it, out.',
      example: 'A recipe has `roles` beside `backend`.',
      remedy:
        "Mend the field that is named. For one of InferenceX's fragments, " +
        'give `--master` the config that names it.',
      see: 'reference/commands.md#import-what-it-reads',
    },
    'invalid-master': {
      severity: 'error',
      cause: 'A file is not an InferenceX master config, or cannot be edited without breaking its other entries.',
      example: '`--master` is given a recipe.',
      remedy:
        'Check the path. For `export`, ' +
        'write the file as a plain block mapping whose other entries use no anchor of the exported ones.',
    },
    'file-exists': {
      severity: 'error',
      cause: 'The output folder already has a module that `import` would write, so nothing was written.',
      example: 'The same import is run twice.',
      remedy: 'Choose another `--out`, or pass `--force` to overwrite.',
    },
    'import-differs': {
      severity: 'error',
      cause: 'The imported TypeScript generates something other than the original recipe. The message has both values.',
      example: 'The importer does not carry one field over.',
      remedy: 'Set the field with `.srt()`, and report it as a fault in benchsmith.',
    },
    'not-verified': {
      severity: 'error',
      cause: 'The recipe was imported, but no recipe can be generated from the import to compare it with.',
      example: 'The job is past the limit on GPUs.',
      remedy: 'Mend the cause that the message gives. `benchsmith check` shows it too.',
    },
    'duplicate-key': {
      severity: 'warning',
      cause:
        'A key is set twice, or a flag is set under two spellings. The import keeps the one that took effect, ' +
        'which for a key is the last.',
      example: 'A recipe has both `page-size` and `page_size`.',
      remedy: 'Check that the value which was kept is the one that you meant, and remove the other.',
    },
    'false-flag': {
      severity: 'warning',
      cause: 'srtctl leaves out a flag whose value is `false`. This flag is on by default, so it stayed on.',
      example: 'A vLLM recipe has `enable-prefix-caching: false`.',
      remedy: 'If you meant it to be off, set it to `false` in the TypeScript.',
    },
    'mapping-flag': {
      severity: 'warning',
      cause:
        'srtctl passes a YAML mapping to the engine as Python text, which is not JSON. ' +
        'The import keeps that text.',
      example: 'A flag that takes JSON is written as nested YAML.',
      remedy: 'Write the value as an object in the TypeScript, if the engine expects JSON.',
    },
    'not-text': {
      severity: 'warning',
      cause: 'A variable or a Slurm option is not quoted, so srtctl refuses it. It is imported as text.',
      example: 'A recipe has the bare number in `NCCL_CUMEM_ENABLE: 1` among its variables.',
      remedy: 'Check the imported text. Quote the value if you still use the YAML.',
    },
    'repeated-concurrency': {
      severity: 'warning',
      cause: 'A concurrency is listed twice, and its results would overwrite each other. It is imported once.',
      example: 'A recipe has `concurrencies: 4x8x8`.',
      remedy: 'Correct the list. To measure a point several times, use `.repeat()`.',
    },
    'field-dropped': {
      severity: 'warning',
      cause:
        'A field cannot be carried over, and is left out. It may be a node that nothing uses, ' +
        'an offload label or a variable of the client.',
      example: 'A master entry has an offload label, and the cluster has no `dramMib`.',
      remedy: 'If the field matters, add it to the TypeScript as the message says.',
    },
    'setting-dropped': {
      severity: 'warning',
      cause: 'A setting of a master entry cannot be carried over, and is left out.',
      example: 'An entry sets a variable that the importer does not know.',
      remedy: 'If it matters, add the call that says it, such as `.jobEnv()`.',
    },
    'eval-differs': {
      severity: 'warning',
      cause:
        'A master entry runs its eval with a recipe of its own, ' +
        'whose servers are not those that `.eval()` starts.',
      example: "The eval's recipe has another flag than the benchmark's.",
      remedy: 'If the difference matters, set it for the eval alone, with a function of `evalOnly`.',
    },
    'guessed-concurrency': {
      severity: 'warning',
      cause:
        "Nothing gives the recipe's client script its concurrency. It gets the one in the recipe's name, " +
        'or else 1.',
      example: 'A recipe with a custom client is imported without its master config.',
      remedy: 'Check `.conc()` in the TypeScript, or import again with `--master`.',
    },
    'no-workers': {
      severity: 'warning',
      cause: 'A role does not say how many workers it has, so it gets one.',
      example: 'A recipe has `roles.decode` with no `workers`.',
      remedy: 'Check the number of workers in the TypeScript.',
    },
    'too-many-gpus': {
      severity: 'warning',
      cause: 'The recipe asks for more GPUs on a node than the built-in cluster has.',
      example: 'A recipe has `gpus_per_node: 8` for a cluster with four.',
      remedy: 'Check the count, or name the right cluster with `--cluster`.',
    },
    'other-gpu': {
      severity: 'warning',
      cause: 'The cluster that `--cluster` names has another GPU than the recipe was written for.',
      example: 'A recipe for H100 is imported with `--cluster b200`.',
      remedy: 'Check that the image and flags suit that GPU.',
    },
    'launcher-value': {
      severity: 'warning',
      cause: "A value is one that only InferenceX's launcher resolves, so it means nothing elsewhere.",
      example: 'A field holds a placeholder such as `@fabric.*` or `@dram.*`. The import keeps it as text.',
      remedy: 'Write the real value in the TypeScript.',
    },
    'borrowed-key': {
      severity: 'warning',
      cause: "No master entry names this recipe, yet its results would be filed under a master's config key.",
      example: 'A trial recipe has the same model, precision, cluster and engine as a published one.',
      remedy: 'Give it a key with `.labels({ configKey })`, or import with `--only-named`.',
    },
    'site-lacks': {
      severity: 'warning',
      cause:
        'The `_site.ts` that is already there lacks something that the new recipes need. ' +
        '`import` never changes that file.',
      example: 'A second import brings a model that the first did not have.',
      remedy: 'Add what the message shows to `_site.ts`.',
      see: 'reference/commands.md#import-the-site-file',
    },
    'label-mismatch': {
      severity: 'warning',
      cause: 'A master entry describes another deployment than its recipe starts.',
      example: 'The entry says tp 4, and the recipe runs tp 8.',
      remedy: 'Find out which of the two is right, and correct the other.',
    },
    'missing-recipe': {
      severity: 'warning',
      cause: 'A master entry names a recipe that does not exist.',
      example: 'The recipe was moved, and the entry was not updated.',
      remedy: 'Restore the recipe, or remove the entry.',
    },
    'label-convention': {
      severity: 'note',
      cause:
        "A master entry describes its recipe's deployment by another convention. " +
        'It counts `tp` within a replica, counts replicas as workers, or names no router.',
      example: 'The entry says tp 1 for a worker with eight data-parallel replicas.',
      remedy: 'Nothing needs to change. Bear it in mind when you compare labels with published results.',
    },
    renamed: {
      severity: 'note',
      cause: "A recipe's name was taken, or could not be a file name, so the benchmark has another.",
      example: 'Two recipes have the same `name`.',
      remedy: 'Use the new name, or change `.name()` in the TypeScript.',
    },
    'not-a-recipe': {
      severity: 'note',
      cause: 'A YAML file was skipped, since it has no `model`, `resources` or `base`.',
      example: 'The folder also holds a workflow file.',
      remedy: 'Nothing needs to change, unless the file was meant to be a recipe.',
    },
    'eval-twin': {
      severity: 'note',
      cause: 'A recipe that only serves an eval was skipped, since `.eval()` derives those servers from the benchmark.',
      example: 'A master entry names one recipe for throughput and another for its eval.',
      remedy: 'Nothing needs to change.',
    },
    unmatched: {
      severity: 'note',
      cause:
        'Some recipes are named by no master entry. They were imported without its labels, ' +
        'or left out under `--only-named`.',
      example: 'The folder holds recipes that are no longer published.',
      remedy: 'Add the `--master` that names them, if there is one.',
    },
    'keys-not-imported': {
      severity: 'note',
      cause: 'Some config keys of a master were not imported. The message gives the reason, and lists them.',
      example: 'The keys name recipes outside the paths that were given.',
      remedy: 'Do as the message says, if you want those keys.',
    },
  },
};
