import { onSglang, onTrtllm, onVllm, prefillAndDecode } from '../../engines/examples.js';
import type { Topic } from '../../explanation.js';

export const workloads: Topic = {
  title: 'Workloads and evals',
  codes: {
    'prefix-caching': {
      severity: 'warning',
      cause:
        'Prefix caching does not suit the workload. Seeded prompts repeat, ' +
        'so a cache makes them look faster than they are. A trace replay is meant to hit the cache, ' +
        'so it needs one.',
      example: 'Caching is on for seeded prompts.',
      recipe: onVllm(".flags({ 'enable-prefix-caching': true })"),
      remedy: 'Leave the flag out. Its default follows the workload.',
    },
    'no-cache-flush': {
      severity: 'error',
      except: 'It is a warning for an imported sweep, or if it is waived.',
      cause:
        'A server whose prefix cache cannot be flushed would run several points, ' +
        'and each would find the prompts of those before it. ' +
        'A plain sweep avoids that with a job for each point, unless this is waived. A search, ' +
        'shared servers and held servers cannot.',
      example: 'A search runs on vLLM with prefix caching on, and without `VLLM_SERVER_DEV_MODE`.',
      remedy:
        'Turn caching off, or run one point in each benchmark. To measure a warm cache on purpose, ' +
        'waive this code.',
      see: 'engines.md#between-points',
    },
    'nonstandard-workload': {
      severity: 'warning',
      except: 'It is a note for another request rate, or other numbers of requests.',
      cause:
        'The workload differs from the standard one, so its results do not compare with published ones. ' +
        "The range ratio and a replay's warm-up, such as `warmupsPerLane: 1`, matter most.",
      example: 'Every request has its full length.',
      recipe: onVllm('.fixedSeq(8192, 1024, { rangeRatio: 1 })'),
      remedy: 'Use the defaults, or compare only with results of the same workload.',
    },
    'served-name': {
      severity: 'error',
      except: 'It is a warning if the client may not send that name.',
      cause:
        "The server would refuse requests for the model's name. Either the roles serve different names, " +
        'or a custom client asks for another by `SERVED_MODEL_NAME`, `--model` or `MODEL`.',
      example: 'Only decode is given a new name.',
      recipe: onVllm(prefillAndDecode, ".flags('decode', { 'served-model-name': 'alias' })"),
      remedy: 'Use one name for every role and for the client.',
    },
    'site-blank': {
      severity: 'warning',
      cause:
        "The job uses a value of the cluster's profile that still holds `FILL-IN`. " +
        'Or it needs a `packageIndex` or `paths.configs` that the profile lacks. Its script fails at once, ' +
        'and `submit` refuses it even if this is waived.',
      example: '`import` wrote a `_site.ts`, and its partition has not been filled in.',
      remedy: "Put your site's value in the field that the message names.",
      see: 'reference/commands.md#import-the-site-file',
    },
    'no-weights': {
      severity: 'warning',
      cause:
        'The cluster has no folder for the model, and its id is not a Hub id of the form `owner/name`. ' +
        '`submit` refuses the job unless this is waived.',
      example: 'The id has no owner.',
      recipe: onSglang(".model(defineModel({ id: 'own', prefix: 'own', precision: 'fp8' }))"),
      remedy: "Add the model to the cluster's `paths.models`, or give it its Hub id.",
    },
    'unknown-alias': {
      severity: 'warning',
      cause:
        'The model has an `alias` that the cluster lacks. The script loads the weights from the Hub, ' +
        'and the srt-slurm recipe keeps the alias. If the cluster lists other weights, ' +
        '`submit` refuses the job unless this is waived.',
      example: 'The cluster has no weights under `mine`.',
      recipe: onSglang(".model(defineModel({ id: 'org/own', prefix: 'own', precision: 'fp8', alias: 'mine' }))"),
      remedy: "Add the alias to the cluster's `paths.models`.",
    },
    'missing-chat-encoder': {
      severity: 'error',
      cause: "The chat template is on, and the model's tokenizer has none.",
      example: 'A DeepSeek-V4 model of your own names no encoder.',
      recipe: onSglang(".model(defineModel({ id: 'org/v4', prefix: 'dsv4', precision: 'fp8' }))"),
      remedy: "Set `chatEncoder: 'deepseek-v4'`.",
    },
    'chat-encoder': {
      severity: 'error',
      cause: "The chosen client cannot apply the model's chat encoder.",
      example: "DeepSeek-V4's encoder is used with AIPerf.",
      recipe: onSglang(".model('dsv4')", ".fixedSeq(8192, 1024, { client: 'aiperf' })"),
      remedy: "Use `client: 'inferencex'`, or `backend: 'openai-chat'`.",
    },
    'template-twice': {
      severity: 'error',
      cause: 'The client would apply the chat template, and the chat endpoint would apply it again.',
      example: 'Both are turned on.',
      recipe: onSglang(".fixedSeq(8192, 1024, { backend: 'openai-chat', chatTemplate: true })"),
      remedy: 'Turn one of them off.',
    },
    'client-override': {
      severity: 'error',
      cause:
        'A variable would change what the client measures or reports, ' +
        "while the benchmark's labels stayed the same. `.jobEnv({ TP: 4 })` on `tp8` does that too.",
      example: 'A variable gives an 8k1k benchmark another input length.',
      recipe: onSglang('.client({ env: { ISL: 1 } })'),
      remedy: 'Remove the variable, and use the call that the message names.',
    },
    'no-tokenizer': {
      severity: 'error',
      cause: "The client needs a tokenizer to build its prompts, and cannot read one from the model's file.",
      example: 'A `.gguf` model has no `tokenizer`.',
      remedy: 'Give the model a `tokenizer`.',
    },
    'no-checkout': {
      severity: 'error',
      cause: "The client comes from an InferenceX checkout, and the cluster's profile names none.",
      example: 'A vendor suite runs on a cluster of your own.',
      remedy: 'Set `paths.inferencex` in the profile.',
    },
    'trace-source': {
      severity: 'error',
      cause:
        "The chosen client cannot replay these traces. InferenceX's client replays only its own corpora, " +
        'and plain AIPerf replays only trace files.',
      example: "A corpus of InferenceX's is given to AIPerf.",
      recipe: onVllm(".agentic({ client: 'aiperf' })"),
      remedy: 'Leave `client` out, and the traces choose it.',
    },
    'no-tool-parser': {
      severity: 'error',
      cause: 'The eval scores tool calls, and the server has no parser to return them.',
      example: '`bfcl_smoke` runs with no `tool-call-parser`.',
      recipe: onSglang(".eval('bfcl_smoke')"),
      remedy: 'Set the flag that the message names.',
    },
    'vendor-suite': {
      severity: 'error',
      cause:
        'A vendor suite fixes its own cases, workers and endpoint. It takes no sample limit and no backend, ' +
        'and only one concurrency.',
      example: 'A vendor suite is given a limit.',
      recipe: onSglang(".flags({ 'tool-call-parser': 'deepseekv3' })", ".eval('bfcl_smoke', { limit: 10 })"),
      remedy: 'Leave those options out, or choose a smaller suite.',
    },
    'different-servers': {
      severity: 'error',
      cause:
        'The workloads of `shareServers()` need servers that differ in more than their context, ' +
        'so one job cannot run them all.',
      example: 'One of two workloads has its own `.flags()`.',
      remedy: 'Give them the same settings, or separate jobs.',
      see: 'reference/dsl.md#shareservers',
    },
    'no-profile': {
      severity: 'error',
      cause:
        'The profile that the benchmark asks for cannot be taken. The engine may not support it, ' +
        'or no job may run its concurrency.',
      example: 'TensorRT-LLM is asked for a profile.',
      recipe: onTrtllm('.profile()'),
      remedy: 'Do as the message says, or remove `.profile()`.',
      see: 'reference/dsl.md#profile',
    },
    'eval-without-server': {
      severity: 'error',
      cause: 'An eval has `afterThroughput`, but no throughput job runs its concurrency.',
      example:
        'The benchmark has one job for concurrency 8 and one for 64, and its `afterThroughput` eval asks for 32.',
      remedy: "Give the eval one of the benchmark's concurrencies.",
    },
    'unevaluated-path': {
      severity: 'warning',
      except: 'It is a note if the file has no eval of that model.',
      cause:
        'No eval checks the answers of this way of serving the model. ' +
        'A fault in it could give fast but wrong output.',
      example: 'TP8 has an eval, and DEP8 or MTP in the same file has none.',
      remedy: 'Add `.eval()` to one benchmark of each path.',
    },
  },
};
