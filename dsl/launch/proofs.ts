/** Prometheus series to sum: a metric's name, or `name{label=~"regex"}`. */
export type Counter = readonly string[];

export interface Counters {
  /** Requests that a worker finished. Health checks must not count. */
  readonly requests?: Counter;
  /** Rises while a request is under way, which tells a slow worker from a hung one. Health checks must not count. */
  readonly tokens?: Counter;
  /** A gauge of the requests that it has taken and not finished. */
  readonly held?: Counter;
  /** Requests that it failed. */
  readonly errors?: Counter;
  /** Rises on decode as KV cache arrives. */
  readonly kvReceived?: Counter;
  /** Rises on prefill as KV cache leaves. */
  readonly kvSent?: Counter;
  /** Transfers that failed, on either side. */
  readonly kvLost?: Counter;
  /** Prompt tokens whose KV cache a decode worker did not have, and those of them that it computed itself. */
  readonly needed?: Counter;
  readonly computed?: Counter;
}

/** How a deployment's workers show that they did a point's work. The shared client knows engines only through these. */
export interface Proofs {
  /** The path of a worker's metrics. */
  readonly page: string;
  readonly counters: Counters;
  /** Those that a worker's other ranks keep for themselves, so that its first server can show too little. */
  readonly partial?: readonly ('requests' | 'kvSent')[];
  /** Makes one worker generate a token by itself. A POST is sent a completion request. */
  readonly generation?: `${'GET' | 'POST'} /${string}`;
  /** What these counters cannot prove, as a sentence for the result. They can still disprove a point. */
  readonly gap?: string;
}

export const completion = 'POST /v1/completions';

const variableOf = (name: string): string => name.replace(/[A-Z]/g, '_$&').toUpperCase();

/** One variable for each, so that a reviewer can read them. */
export function proofEnv({ page, counters, partial = [], generation, gap }: Proofs): Record<string, string> {
  const series = Object.entries(counters).map(([name, counter]: [string, Counter?]) => [name, counter?.join(' + ')]);
  const values = { page, ...Object.fromEntries(series), partial: partial.map(variableOf).join(' '), generation, gap };
  return Object.fromEntries(
    Object.entries<string>(values).flatMap(([name, value]) => (value ? [[`PROOF_${variableOf(name)}`, value]] : [])),
  );
}
