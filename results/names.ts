import type { Env } from '../dsl/schema/values.js';
import { sha256 } from '../dsl/sha256.js';

/** InferenceX's limit for a result name, which leaves room for a point's suffix within a file name's 255 bytes. */
const resultNameBytes = 120;
/** 255 bytes, less the affixes of InferenceX's longest sidecar: `power_validation_`, `_` and `.json.tmp`. */
const pointNameBytes = 228;

/** Fits a name into `bytes` of UTF-8. What is cut off is replaced by a hash, so long names stay distinct. */
export function shorten(name: string, bytes: number): string {
  const encoded = Buffer.from(name);
  if (encoded.length <= bytes) return name;
  const hash = `-${sha256(name).slice(0, 20)}`;
  // Decoding as a stream holds back a character that the cut has split.
  return new TextDecoder().decode(encoded.subarray(0, bytes - hash.length), { stream: true }) + hash;
}

/** Fills `{VARIABLE}` from labels, and replaces what a file system or GitHub's artifact store would refuse. */
function fill(pattern: string, labels: Env): string {
  const values: Env = {
    ...labels,
    RUNNER_NAME: labels.RUNNER_NAME || (labels.RUNNER_TYPE ?? '').replace(/^cluster:/, ''),
  };
  const filled = pattern.replace(
    /\{(\w+)\}/g,
    (_, name: string) => values[name] ?? (name.endsWith('_SIZE') ? '1' : ''),
  );
  return filled.replace(/[\p{Cc}/\\":<>|*?]/gu, '-');
}

const isMultinode = (labels: Env): boolean => labels.IS_MULTINODE === 'true';
const dwdp = ({ PREFILL_DWDP_SIZE: size }: Env): string => (Number(size) > 1 ? `-dwdp${size}` : '');

function topology(labels: Env): string {
  if (!isMultinode(labels)) return 'tp{TP}-pp{PP_SIZE}-dcp{DCP_SIZE}-pcp{PCP_SIZE}-ep{EP_SIZE}-dpa{DP_ATTENTION}';
  const role = (name: string, extra: string): string =>
    `tp{#TP}-pp{#PP_SIZE}-dcp{#DCP_SIZE}-pcp{#PCP_SIZE}${extra}-ep{#EP}-dp{#DP_ATTN}-nw{#NUM_WORKERS}`.replaceAll(
      '#',
      `${name}_`,
    );
  return `prefill-${role('PREFILL', dwdp(labels))}_decode-${role('DECODE', '')}`;
}

/**
 * InferenceX's `RESULT_FILENAME` for a job with these label variables and concurrencies. It ends with `RUNNER_NAME`,
 * or the runner label where that is not set.
 */
export function resultName(labels: Env, conc: readonly number[]): string {
  const pattern = [
    '{EXP_NAME}_{PRECISION}_{FRAMEWORK}',
    topology(labels),
    `disagg-{DISAGG}_spec-{SPEC_DECODING}_conc${conc.join('x')}_{RUNNER_NAME}`,
    ...(labels.RECIPE_FINGERPRINT ? ['recipe-{RECIPE_FINGERPRINT}'] : []),
  ].join('_');
  return shorten(fill(pattern, labels), resultNameBytes);
}

/** The file of one fixed-sequence point's aggregate. A single-node job is named for that one concurrency. */
export function aggregateFile(labels: Env, jobConc: readonly number[], conc: number): string {
  if (!isMultinode(labels)) return `agg_${resultName(labels, [conc])}.json`;
  const [prefill, decode] = [Number(labels.PREFILL_GPUS), Number(labels.DECODE_GPUS)];
  const job = resultName(labels, jobConc);
  const tail = `_conc${conc}_gpus_${prefill + decode}_ctx_${prefill}_gen_${decode}`;
  const folder = fill('sa-bench_isl_{ISL}_osl_{OSL}', labels);
  return `agg_${job}_${shorten(folder, pointNameBytes - Buffer.byteLength(job) - tail.length)}${tail}.json`;
}

export function agenticFile(labels: Env, conc: number): string {
  return `${resultName(labels, [conc])}${isMultinode(labels) ? `_conc${conc}` : ''}.json`;
}

export interface ArtifactNames {
  readonly results: string;
  readonly agenticResults: string;
  readonly agenticRaw: string;
  readonly power: string;
  readonly logs: string;
  /** InferenceX's multi-node workflow adds `_<run attempt>`. */
  readonly evals: string;
}

/** The names under which InferenceX uploads a job's files. Evals read `EVAL_ONLY`, `EVAL_FRAMEWORK` and `EVAL_SUITE`. */
export function artifactNames(labels: Env, conc: readonly number[]): ArtifactNames {
  const job = resultName(labels, conc);
  const evalOnly = labels.EVAL_ONLY === 'true';
  const suite = fill('_{EVAL_FRAMEWORK}_{EVAL_SUITE}', labels);
  const multinodeLogs = `multinode_server_logs_${job}${evalOnly ? suite : ''}`;
  return {
    results: `bmk_${job}`,
    agenticResults: `bmk_agentic_${job}`,
    agenticRaw: `agentic_${job}`,
    power: `power_audit_${job}`,
    logs: isMultinode(labels) ? multinodeLogs : `${evalOnly ? 'eval_' : ''}server_logs_${job}`,
    evals: isMultinode(labels) ? multinodeEvals(labels, conc) : fill('eval_{EXP_NAME}_', labels) + job,
  };
}

function multinodeEvals(labels: Env, conc: readonly number[]): string {
  const role = (name: string, extra: string): string =>
    `{#NUM_WORKERS}x{#TP}p{#PP_SIZE}c{#DCP_SIZE}k{#PCP_SIZE}${extra}e{#EP}d{#DP_ATTN}`.replaceAll('#', `${name}_`);
  const pattern = [
    'eval_{EXP_NAME}_{PRECISION}_{FRAMEWORK}',
    `p${role('PREFILL', dwdp(labels))}_d${role('DECODE', '')}_g{DISAGG}`,
    `r${(labels.RECIPE_FINGERPRINT ?? '').slice(0, 16)}_c${sha256(conc.join(' ')).slice(0, 12)}`,
    'kv{KV_OFFLOADING}-{KV_OFFLOAD_BACKEND}_spec{SPEC_DECODING}_{EVAL_FRAMEWORK}_{EVAL_SUITE}_{RUNNER_NAME}',
  ];
  return fill(pattern.join('_'), labels);
}
