export const fixedPorts = {
  api: 8000,
  behindNginx: 8180,
  etcd: 2379,
  nats: 4222,
  routerMetrics: 29000,
  vllmDiscovery: 36367,
  mooncake: 8700,
  mooncakeMetadata: 8701,
  mooncakeMetrics: 8702,
} as const;

/** srt-slurm's counters. Each runs over the whole job, unless it is kept for each node. */
const counters = {
  http: { first: 6100, step: 32, perNode: true },
  bootstrap: { first: 7200, step: 1, perNode: true },
  distInit: { first: 8300, step: 1, perNode: true },
  dpRpc: { first: 8400, step: 1, perNode: true },
  system: { first: 7500, step: 1, perNode: false },
  kvEvents: { first: 5200, step: 1, perNode: false },
  nixl: { first: 5400, step: 1, perNode: false },
  nccl: { first: 17500, step: 1, perNode: false },
  vllmScan: { first: 20000, step: 50, perNode: false },
  moriHandshake: { first: 26000, step: 1, perNode: false },
  moriNotify: { first: 27000, step: 1, perNode: false },
  trtllmMaster: { first: 29500, step: 1, perNode: false },
};

export const portsFrom = (first: number, count: number): number[] =>
  Array.from({ length: count }, (_, index) => first + index);

/** Gives out a job's ports. Asked in placement order, it gives the ones that srtctl would. */
export class Ports {
  readonly #taken = new Map<string, number>();

  /** The first of `count` ports. */
  take(counter: keyof typeof counters, node: number, count = 1): number {
    const { first, step, perNode } = counters[counter];
    const key = perNode ? `${counter} ${node}` : counter;
    const taken = this.#taken.get(key) ?? 0;
    this.#taken.set(key, taken + count);
    return first + taken * step;
  }
}
