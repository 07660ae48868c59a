import { onSglang, onVllm, prefillAndDecode, withMtp } from '../../engines/examples.js';
import { byRelease, type Topic } from '../../explanation.js';

export const speculation: Topic = {
  title: 'Speculation',
  codes: {
    'speculation-off': {
      severity: 'error',
      cause:
        'The benchmark has settings for speculation, but the workers that generate tokens will not speculate. ' +
        'The algorithm may be missing, or be set on prefill alone.',
      example: 'A number of steps is given with no algorithm.',
      recipe: onSglang(".flags({ 'speculative-num-steps': 2 })"),
      remedy: 'Use `.speculate()`, which sets all of the flags.',
    },
    'speculation-without-template': {
      severity: 'error',
      cause:
        'Prompts reach the completions endpoint without the chat template. ' +
        'Draft tokens are then accepted at another rate than in real use.',
      example: 'MTP runs with the template turned off.',
      recipe: onVllm(withMtp, '.fixedSeq(8192, 1024, { chatTemplate: false })'),
      remedy: 'Turn the template on, by leaving `chatTemplate` out.',
    },
    'decode-only-speculation': {
      severity: 'warning',
      except: 'It is an error with MoRI.',
      cause:
        'Only decode speculates, so its draft model gets no state from prefill. ' +
        'On SGLang that can lower acceptance and accuracy. On vLLM with a draft head, NIXL may refuse the pair.',
      example: 'SGLang speculates on decode alone.',
      recipe: onSglang(prefillAndDecode, ".speculate({ method: 'mtp', steps: 2, roles: ['decode'] })"),
      remedy: 'Leave `roles` out, so that both roles speculate.',
    },
    'speculation-layout': {
      severity: 'error',
      except: byRelease,
      cause: [
        'The engine refuses this method of speculation with this layout.',
        '- SGLang refuses a standalone draft model with DP attention.',
        '- SGLang refuses speculation with pipeline parallelism (PP). From 0.5.21 it allows EAGLE and DSpark on prefill, and EAGLE on aggregated workers with `SGLANG_ENABLE_PP_SPEC=1`.',
        '- vLLM before 0.30 refuses PP with DSpark. It also refuses PP with EAGLE3 under `VLLM_USE_V2_MODEL_RUNNER=1`.',
      ].join('\n'),
      example: 'SGLang 0.5.16 runs MTP over two pipeline stages.',
      recipe: onSglang('.agg(tp8.pp(2))', withMtp),
      remedy: 'Change the layout or the method.',
    },
    'simulated-eval': {
      severity: 'error',
      cause:
        'An eval would score servers that simulate acceptance or expert routing, ' +
        "and whose answers therefore mean nothing. This covers `afterThroughput`, and srt-slurm's own `gsm8k`.",
      example: 'An eval follows a run with fake expert routing.',
      recipe: onSglang(".flags({ 'ep-dispatch-algorithm': 'fake' })", ".eval('gsm8k', { afterThroughput: true })"),
      remedy: 'Give the eval its own job, which drops those settings.',
    },
    'acceptance-not-golden': {
      severity: 'error',
      except:
        'It is a warning if the model has no table, or if it is waived. ' +
        "`import` keeps a master entry's own length, with a waiver.",
      cause:
        'The simulated acceptance length is not the golden one. That is the length measured for this model, ' +
        'method, number of drafts and thinking mode.',
      example: 'A length measured with thinking off is used for traffic with thinking on.',
      remedy: 'Use `simulateAcceptance: true` in `.speculate()`, which looks the length up.',
    },
    'no-golden-acceptance': {
      severity: 'error',
      cause: 'The benchmark asks to simulate the measured acceptance length, and the model has no measurement for it.',
      example: 'A model of your own has no table.',
      recipe: onSglang(
        ".model(defineModel({ id: 'org/own', prefix: 'own', precision: 'fp8' }))",
        ".speculate({ method: 'mtp', steps: 2, simulateAcceptance: true })",
      ),
      remedy: "Add the measured lengths to the model's `acceptance`.",
    },
  },
};
