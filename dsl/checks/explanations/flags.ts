import { onSglang, onTrtllm, onVllm } from '../../engines/examples.js';
import { byRelease, type Topic } from '../../explanation.js';

export const flags: Topic = {
  title: 'Flags, variables and images',
  codes: {
    'unknown-flag': {
      severity: 'warning',
      cause: [
        'The release of the engine or frontend has no flag of this name.',
        '- The name may be misspelt, or belong to another release, like `cuda-graph-bs` in SGLang 0.5.20.',
        '- It may be a field of a JSON flag given as a flag, or a field that the JSON flag lacks.',
        "- It may be a flag of vLLM's API server, which a Dynamo worker does not run.",
      ].join('\n'),
      example: 'A flag is misspelt.',
      recipe: onSglang(".flags({ 'mem-fracton-static': 0.8 })"),
      remedy: 'Take the suggestion in the message, or use a release that has the flag.',
      see: 'reference/diagnostics.md#flag-catalogues',
    },
    'flag-value': {
      severity: 'warning',
      except: "It is an error for a quoted boolean on a switch, such as `'enforce-eager': 'false'`.",
      cause: "The value of an engine's or a frontend's flag has the wrong type, or is not one of its choices.",
      example: 'SGLang has `fp8_e4m3`, but no plain `fp8`.',
      recipe: onSglang(".flags({ 'kv-cache-dtype': 'fp8' })"),
      remedy: 'Use a choice that the message lists. Write booleans without quotes.',
    },
    'out-of-range': {
      severity: 'error',
      except:
        "vLLM's declared bounds and those of dispatch buffers depend on the release. " +
        'It is a warning if the release is unknown, or if a fraction is just over 1 and the engine will lower it.',
      cause: 'A number lies outside the bounds that the engine accepts, as with `max-num-seqs: 0`.',
      example: 'A fraction is written as a percentage.',
      recipe: onSglang(".flags({ 'mem-fraction-static': 85 })"),
      remedy: 'Give a value within the bounds that the message states.',
    },
    'variable-value': {
      severity: 'warning',
      cause: 'The engine reads this variable as a kind of value that the text does not give.',
      example: 'vLLM reads this variable as a whole number.',
      recipe: onVllm(".env({ VLLM_USE_DEEP_GEMM: 'true' })"),
      remedy: 'Give a value of the form that the message states.',
    },
    'unchecked-flags': {
      severity: 'note',
      cause: "benchsmith has no catalogue of this image's flags, so it can catch only near misses of known names.",
      example: 'The image is a nightly build.',
      recipe: onSglang(".image('lmsysorg/sglang:nightly-dev-20260818-c0b6474b')"),
      remedy: "Save the image's flags with `benchsmith flags IMAGE`.",
      see: 'reference/commands.md#flags',
    },
    'invalid-json': {
      severity: 'error',
      cause: 'A flag takes JSON, and its text is not JSON.',
      example: "The text has Python's quotes.",
      recipe: onVllm(`.flags({ 'compilation-config': "{'mode': 0}" })`),
      remedy: 'Write the value as an object, and benchsmith turns it into JSON.',
    },
    'lost-json': {
      severity: 'warning',
      cause:
        'Part of a JSON flag would not reach the engine. Given both an object and a dotted key of it, ' +
        'vLLM keeps only the dotted key. A `_` after the dot is lost too, since it is written as `-`.',
      example: 'A dotted key stands beside its object.',
      recipe: onVllm(".flags({ 'compilation-config': { mode: 0 }, 'compilation-config.backend': 'eager' })"),
      remedy: 'Put the key in the object.',
    },
    'extra-args': {
      severity: 'error',
      cause: '`extraArgs` is only for TensorRT-LLM, and may not hold a parallel size.',
      example: 'SGLang is given a size in `extraArgs`.',
      recipe: onSglang(".role('agg', { extraArgs: ['--tp-size', '4'] })"),
      remedy: 'Use the layout for sizes, and `.flags()` for the rest.',
    },
    'offload-without-cache': {
      severity: 'error',
      cause:
        'KV offload extends the prefix cache, and that cache is off. ' +
        'SGLang turns it off on decode workers by itself.',
      example: 'The hierarchical cache is on, and the radix cache is off.',
      recipe: onSglang(".flags({ 'enable-hierarchical-cache': true, 'disable-radix-cache': true })"),
      remedy: 'Leave prefix caching on. With separate roles, offload on prefill.',
    },
    'flag-conflict': {
      severity: 'error',
      except: byRelease,
      cause:
        'The engine refuses two of the settings together. ' +
        "SGLang refuses FlashInfer's all-to-all with the `triton` runner, " +
        'and vLLM refuses `expandable_segments:True` beside a KV connector.',
      example: 'TensorRT-LLM has `enable_lm_head_tp_in_adp` without DP attention.',
      recipe: onTrtllm('.flags({ enable_lm_head_tp_in_adp: true })'),
      remedy: 'Change the setting that the message names.',
    },
    'model-setting': {
      severity: 'error',
      except: byRelease,
      cause:
        'The engine refuses a setting for this model. ' +
        'Examples are `hicache-size` or the `zigzag` strategy for DeepSeek-V4.',
      example: "The context is longer than the model's own.",
      recipe: onSglang('.context(1_000_000)'),
      remedy: 'Use the value that the message names.',
    },
    'gpu-generation': {
      severity: 'error',
      except: "It is a warning for some MoE kernels, and where the image's release is unknown or may be patched.",
      cause:
        'A kernel or backend does not run on this generation of GPU. Examples are `FLASHINFER_MLA` on H200, ' +
        "and GLM-5's default top-k kernel on AMD GPUs in SGLang 0.5.15. " +
        "The generation comes from the cluster's `gpu.type`, and an unknown type is not judged.",
      example: 'FlashAttention 3 is chosen on B200.',
      recipe: onSglang(".flags({ 'attention-backend': 'fa3' })"),
      remedy: 'Choose another backend, or leave the choice to the engine.',
    },
    'unread-variable': {
      severity: 'warning',
      cause:
        "The engine's release does not read this variable, so setting it changes nothing. It may be misspelt, " +
        'or belong to another release.',
      example: 'vLLM 0.25.1 does not read this variable.',
      recipe: onVllm('.env({ VLLM_USE_FLASHINFER_MOE_FP4: 1 })'),
      remedy: 'Remove it, or use an image that reads it.',
    },
    'placed-variable': {
      severity: 'warning',
      cause:
        "The variable's value follows from where each worker is placed, " +
        'as with `VLLM_PORT` and `VLLM_NIXL_SIDE_CHANNEL_PORT`.',
      example: 'A port is set by hand.',
      recipe: onVllm('.env({ VLLM_PORT: 9000 })'),
      remedy: 'Leave it out.',
    },
    'unexpanded-variable': {
      severity: 'warning',
      cause:
        'A value holds `$NAME` or a placeholder such as `{job_id}`. Nothing expands it, ' +
        'so the process gets those very characters.',
      example: 'A path tries to extend its old value.',
      recipe: onSglang(".env({ LD_LIBRARY_PATH: '/opt:$LD_LIBRARY_PATH' })"),
      remedy: 'Write the value out in full.',
    },
    'written-secret': {
      severity: 'warning',
      except: 'It is an error in `--set`.',
      cause: 'A variable seems to hold a secret, which would be written into the generated files.',
      example: 'A token is given as a value.',
      recipe: onSglang(".env({ HF_TOKEN: 'hf_example' })"),
      remedy: "Name it with `.secrets('HF_TOKEN')`, and set it in the environment from which you submit.",
    },
    'ignored-flag': {
      severity: 'warning',
      cause:
        "A flag will not reach the engine. Both targets drop SGLang's `model-path`. " +
        "The script drops vLLM's `data-parallel-hybrid-lb` without data parallelism, " +
        'and the srt-slurm recipe fails on it.',
      example: 'A flag names other weights.',
      recipe: onSglang(".flags({ 'model-path': '/other' })"),
      remedy: 'Leave it out. For other weights, give the model a `path`.',
    },
    'shadowed-mount': {
      severity: 'warning',
      cause: 'A mount lies at a path that the job itself uses, such as `/logs` or `/benchsmith`.',
      example: 'A folder is mounted over the logs.',
      recipe: onSglang(".mount('/data', '/logs')"),
      remedy: 'Mount it at another path.',
    },
    'untracked-path': {
      severity: 'warning',
      except: 'Only `check` reports it.',
      cause:
        'The project has `githubWorkflows({ sweep: true })`, ' +
        'and a benchmark uses a `./` path that git does not track. ' +
        'The sweep cleans its checkout before every job, so the path would be gone.',
      example: 'A trace file lies in the project, and is listed in `.gitignore`.',
      remedy: 'Commit it, or name a path outside the checkout.',
    },
    'script-line-ends': {
      severity: 'error',
      cause: 'A `./` setup script has Windows (CRLF) line ends, which Bash misreads.',
      example: 'git checked the script out with `core.autocrlf` on.',
      remedy: 'Save it with LF line ends, and give it `text eol=lf` in `.gitattributes`.',
    },
    'missing-script': {
      severity: 'warning',
      cause: 'There is no setup script at this path.',
      example: "The file's name is misspelt.",
      recipe: onSglang(".setupScript('./pach.sh')"),
      remedy: 'Give its path from the folder that holds `generated/`.',
    },
    'unused-call': {
      severity: 'warning',
      cause:
        'A call has no effect on any benchmark that is built from it. It may give flags to a role that none has, ' +
        'or a mount or image to a cluster without containers. It may be a waiver that waives nothing.',
      example: 'Aggregated workers are given a KV transfer.',
      recipe: onSglang(".transfer('nixl')"),
      remedy: 'Mend the call, or remove it.',
    },
    'mutable-image': {
      severity: 'warning',
      cause:
        "The image's name does not pin one build, so a later run may measure other code. " +
        'An alias that the cluster lacks draws this too.',
      example: 'The tag moves with each release.',
      recipe: onSglang(".image('lmsysorg/sglang:latest')"),
      remedy: 'Use a tag with a version, date or commit, or add a digest.',
    },
    'image-reference': {
      severity: 'error',
      cause: "The image's name is not a reference that a container runtime can read.",
      example: 'The name has a space in it.',
      recipe: onSglang(".image('pull team/server:1.0')"),
      remedy: 'Give the reference alone.',
    },
    'image-engine': {
      severity: 'error',
      except: 'It is a warning with a setup script, which may install the engine.',
      cause:
        "The image is built for another engine. benchsmith knows only the repositories of the engines' makers, " +
        'NVIDIA and AMD.',
      example: "An SGLang benchmark names vLLM's image.",
      recipe: onSglang(".image('vllm/vllm-openai:v0.25.1')"),
      remedy: 'Change the image or the engine.',
    },
    'image-platform': {
      severity: 'error',
      except: "It is a warning where a tag only names a GPU, except for the makers' own `mi30x` and `mi35x`.",
      cause:
        'The image is built for another processor or GPU than the cluster has. ' +
        'Examples are `vllm/vllm-openai` on AMD GPUs, and an `mi30x` tag on MI355X.',
      example: 'A benchmark on x86 nodes names an Arm image.',
      recipe: onSglang(".image('lmsysorg/sglang:v0.5.16-arm64')"),
      remedy: 'Use the build that matches the cluster.',
    },
  },
};
