/** What holds for every diagnostic. The releases and the limits are read from the code that uses them. */
import type { Package } from '../../dsl/flags/catalogue.js';
import { historyOf } from '../../dsl/flags/history.js';
import { limits, yamlLimits } from '../../dsl/limits.js';
import { extractors } from '../flags/update/packages.js';
import { code, table } from './markdown.js';

const severities = `## Severities

| Severity | Meaning | Effect |
| - | - | - |
| error | The job would fail, or its number would be false. | Stops \`generate\`. It cannot be waived. |
| warning | Probably a mistake, but sometimes meant. | \`generate\` goes on. Accept it with [\`.waive()\`](dsl.md#waive). |
| note | Worth knowing, such as a check that was skipped. | \`check\` shows it. |

Checks judge the values that the engine will use. That includes presets, the engine's defaults, flags under any alias, the job's
variables and the fields of JSON flags. The lengths of a \`.custom()\` workload are checked if it gives them as \`isl\` and \`osl\`
fields, or as \`ISL\` and \`OSL\` variables. The checks on load count each session of a trace replay as one request.

Some settings are refused only by some releases of an engine. The image then decides the severity.

| Image | Severity |
| - | - |
| A [catalogued release](#flag-catalogues) that refuses the setting | error |
| That release with a setup script, or with more than a platform and date in its tag, since it may be patched | warning |
| A dated build between a release that refuses the setting and one that does not | warning |
| Any other image | warning, if the newest catalogued release refuses the setting |

TensorRT-LLM's rules give errors in NVIDIA's versioned images, and warnings in other images or with a setup script.

Each engine's rules are in \`dsl/engines/ENGINE/rules.ts\`. Those that a CPU can confirm are tested against real SGLang and vLLM.
The rest were read from the engines' sources.`;

const catalogues = `## Flag catalogues

A catalogue lists the flags of one release, with their aliases, types and choices, and the variables that its source names.
vLLM's catalogues also have the bounds on numbers, and the fields of JSON flags. benchsmith checks your flags against them, and your
editor completes \`.flags()\` from them. A flag of your own that the catalogue lacks draws a warning, never an error.`;

const choosingACatalogue = `The catalogue of a Dynamo worker holds the flags that it adds to its engine's.
TensorRT-LLM has no catalogue, because its package on the public index holds no source.

benchsmith reads an engine's release from the image's tag, if the image's name holds the engine's name.

| Image | Checked against |
| - | - |
| \`lmsysorg/sglang:v0.5.14-cu130\` | 0.5.14 |
| \`lmsysorg/sglang-rocm:v0.5.14-rocm720-mi35x-20260701\` | 0.5.14 and 0.5.15, since a dated build lies between them |
| \`vllm/vllm-openai:nightly-5e35a6f\` | All releases, but only to catch misspellings |

For a nightly or private image, save its own flags with [\`benchsmith flags\`](commands.md#flags).

Dynamo's flags are checked against the release that the job installs, or that Dynamo's own image holds. A router's are checked against
the frontend's \`version\`. If that release is unknown, a flag passes if any catalogued release takes it.`;

const limited: Record<keyof typeof limits | keyof typeof yamlLimits, string> = {
  allocations: 'Allocations in a project',
  points: 'Points in a project',
  builderCalls: 'Builder calls in a project',
  pointsPerBenchmark: 'Points in a benchmark',
  concurrency: 'Concurrency',
  gpus: 'GPUs in a worker, and workers in a role',
  gpusPerJob: 'GPUs in a job',
  rangeLength: 'Values in a `range()`',
  combinations: 'Benchmarks from one `.vary()`',
  repeats: 'Rounds of a `.repeat()`',
  tiers: 'Tiers of a `.search()`',
  steps: 'Steps of a `.profile()`',
  fileMib: 'MiB in a YAML file',
  expandedMib: 'MiB in a YAML file, with its aliases expanded',
  depth: 'Levels of nesting in a YAML file',
  recipeKib: 'KiB of values in an srt-slurm recipe file',
  variants: 'Recipes from one srt-slurm bundle or sweep',
};

export function background(): string[] {
  const releases = Object.keys(extractors).map((name) => {
    const { releases } = historyOf(name as Package);
    return [code(name), `${releases[0]} to ${releases.at(-1)}`];
  });
  const all: Readonly<Record<string, number>> = { ...limits, ...yamlLimits };
  const maxima = Object.entries(limited).map(([name, what]) => [what, all[name]!.toLocaleString('en-US')]);
  return [
    severities,
    catalogues,
    table(['Program', 'Catalogued releases'], releases),
    choosingACatalogue,
    '## Limits',
    table(['What', 'At most'], maxima),
    'A TypeScript recipe may be at most 8 MiB.',
  ];
}
