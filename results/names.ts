import { type Labels, runnerName } from '../dsl/inferencex/labels.js';
import type { Pool } from '../dsl/inferencex/row.js';
import { sha256 } from '../dsl/sha256.js';

/** InferenceX's limit for a result name, which leaves room for a point's suffix within a file name's 255 bytes. */
const resultNameBytes = 120;

/** Fits a name into `bytes` of UTF-8. What is cut off is replaced by a hash, so long names stay distinct. */
export function shorten(name: string, bytes: number): string {
  const encoded = Buffer.from(name);
  if (encoded.length <= bytes) return name;
  const hash = `-${sha256(name).slice(0, 20)}`;
  // Decoding as a stream holds back a character that the cut has split.
  return new TextDecoder().decode(encoded.subarray(0, bytes - hash.length), { stream: true }) + hash;
}

/** Replaces what a file system or GitHub's artifact store would refuse. */
const joined = (...parts: readonly unknown[]): string => parts.join('_').replace(/[\p{Cc}/\\":<>|*?]/gu, '-');

/** Only prefill's DWDP is named. */
const dwdpOf = ({ prefill: { dwdp } }: Labels): string => (dwdp > 1 ? `-dwdp${dwdp}` : '');

function topology(labels: Labels): string {
  const { multinode, prefill, decode } = labels;
  const sizes = ({ tp, pp, dcp, pcp }: Pool): string => `tp${tp}-pp${pp}-dcp${dcp}-pcp${pcp}`;
  const rest = ({ ep, dpAttention, workers }: Pool): string => `ep${ep}-dp${dpAttention}-nw${workers}`;
  if (!multinode) return `${sizes(prefill)}-ep${prefill.ep}-dpa${prefill.dpAttention}`;
  return `prefill-${sizes(prefill)}${dwdpOf(labels)}-${rest(prefill)}_decode-${sizes(decode)}-${rest(decode)}`;
}

const experimentOf = (labels: Labels): string => joined(labels['exp-name'], labels.precision, labels.framework);

/** InferenceX's `RESULT_FILENAME` for a job with these labels and concurrencies. */
export function resultName(labels: Labels, conc: readonly number[]): string {
  const { disagg = false, 'spec-decoding': speculation, 'recipe-fingerprint': fingerprint } = labels;
  const job = `disagg-${disagg}_spec-${speculation}_conc${conc.join('x')}_${runnerName(labels)}`;
  const recipe = fingerprint ? [`recipe-${fingerprint}`] : [];
  return shorten(joined(experimentOf(labels), topology(labels), job, ...recipe), resultNameBytes);
}

/** The file of one fixed-sequence point's aggregate. A single-node job is named for that one concurrency. */
export function aggregateFile(labels: Labels, jobConc: readonly number[], conc: number): string {
  const { multinode, gpus, prefill, decode, isl, osl } = labels;
  if (!multinode) return `agg_${resultName(labels, [conc])}.json`;
  const point = `conc${conc}_gpus_${gpus}_ctx_${prefill.gpus}_gen_${decode.gpus}`;
  return `agg_${resultName(labels, jobConc)}_sa-bench_isl_${isl}_osl_${osl}_${point}.json`;
}

export function agenticFile(labels: Labels, conc: number): string {
  return `${resultName(labels, [conc])}${labels.multinode ? `_conc${conc}` : ''}.json`;
}

type Artifact = 'results' | 'agenticResults' | 'agenticRaw' | 'power' | 'logs' | 'evals';

/** The names under which InferenceX uploads a job's files. Its multi-node workflow adds the attempt to `evals`. */
export function artifactNames(labels: Labels, conc: readonly number[]): Record<Artifact, string> {
  const { multinode, 'eval-only': evalOnly } = labels;
  const job = resultName(labels, conc);
  const suite = joined(labels['eval-framework'], labels['eval-suite']);
  const multinodeLogs = `multinode_server_logs_${job}${evalOnly ? `_${suite}` : ''}`;
  return {
    results: `bmk_${job}`,
    agenticResults: `bmk_agentic_${job}`,
    agenticRaw: `agentic_${job}`,
    power: `power_audit_${job}`,
    logs: multinode ? multinodeLogs : `${evalOnly ? 'eval_' : ''}server_logs_${job}`,
    evals: multinode ? multinodeEvals(labels, conc, suite) : joined('eval', labels['exp-name'], job),
  };
}

function multinodeEvals(labels: Labels, conc: readonly number[], suite: string): string {
  const role = ({ workers, tp, pp, dcp, pcp, ep, dpAttention }: Pool, extra: string): string =>
    `${workers}x${tp}p${pp}c${dcp}k${pcp}${extra}e${ep}d${dpAttention}`;
  const roles = `p${role(labels.prefill, dwdpOf(labels))}_d${role(labels.decode, '')}_g${labels.disagg}`;
  const job = `r${labels['recipe-fingerprint']?.slice(0, 16) ?? ''}_c${sha256(conc.join(' ')).slice(0, 12)}`;
  const offload = `kv${labels['kv-offloading'] ?? ''}-${labels['kv-offload-backend']?.name ?? ''}`;
  const speculation = `spec${labels['spec-decoding']}`;
  return joined('eval', experimentOf(labels), roles, job, offload, speculation, suite, runnerName(labels));
}
