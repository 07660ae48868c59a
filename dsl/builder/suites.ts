import type { EvalStage } from '../schema/stage.js';

/** The suites known by name. lm-eval also takes any other of its tasks. */
export const suites = {
  'lm-eval': ['gsm8k', 'gpqa_diamond_cot_n_shot'],
  'kimi-vendor': ['kimi_tool_call_schema', 'kimi_tool_call_schema_full'],
  'minimax-vendor': ['minimax_m3_smoke', 'minimax_m3_full'],
  bfcl: ['bfcl_smoke', 'bfcl_vllm_minimax_m3', 'bfcl_vllm_kimi'],
} as const satisfies Record<EvalStage['framework'], readonly string[]>;

type Framework = keyof typeof suites;
type Vendor = Exclude<Framework, 'lm-eval'>;

export type SuiteName = (typeof suites)[Framework][number];

/** A suite with its framework. A suite of another framework does not compile. */
export type Suite =
  | {
      /** The harness: `lm-eval`, or one of InferenceX's tool-call adapters. */
      readonly framework: 'lm-eval';
      /** Any lm-eval task, or one of the adapter's suites. */
      readonly suite: string;
    }
  | {
      [F in Vendor]: {
        /** One of InferenceX's tool-call adapters. */
        readonly framework: F;
        /** One of that adapter's suites. */
        readonly suite: (typeof suites)[F][number];
      };
    }[Vendor];

export function frameworkOf(suite: string): Framework | undefined {
  return (Object.keys(suites) as Framework[]).find((framework) =>
    (suites[framework] as readonly string[]).includes(suite),
  );
}

const lmEvalThresholds = new Map([
  ['gsm8k', 0.9],
  ['gpqa_diamond_cot_n_shot', 0.3],
]);

/** InferenceX's least passing score for a model that has none of its own. It records tool-call scores without a bar. */
export function defaultThreshold(framework: Framework, suite: string): number {
  return framework === 'lm-eval' ? (lmEvalThresholds.get(suite) ?? 0.85) : 0;
}
