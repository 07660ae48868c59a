/** How an engine divides a GPU's memory, and what it logs of that. Sizes are of one GPU. */

/** The setting that sizes the KV pool. */
export interface Fraction {
  readonly name: string;
  /** The role's flag that holds it. */
  readonly at: string | undefined;
  readonly given: number | undefined;
  /** What the engine probably takes when none is given, and the most that it can. */
  readonly usual: number;
  readonly most: number;
  /** It is a share of what the weights leave, and not of the whole GPU. */
  readonly isOfRest?: boolean;
}

/** How an engine stores a model's cache, where engines differ. */
export interface Storage {
  /** As the flags name it. */
  readonly type: string | undefined;
  /** The bytes of an FP8 row of sparse latent attention, if it carries scales. */
  readonly sparseRowBytes?: number;
  /** It keeps an index for every layer, though some layers share one. */
  readonly indexesEveryLayer?: boolean;
  readonly indexValueBytes?: number;
  /** The share of the pool's tokens that windowed layers hold. Without it, each request holds its own window. */
  readonly windowShare?: number;
  readonly stateValueBytes?: number;
  /** The share of the pool that is set aside for linear states. Without it, they come out of the one pool. */
  readonly stateShare?: number;
  readonly statesPerRequest?: number;
}

export interface Budget {
  readonly fraction: Fraction;
  readonly storage: Storage;
  /** The pool that is likely left, in GiB, after what the engine takes beside the weights. */
  expectedPool(fraction: number, totalGib: number, weightsGib: number): number;
  /** A setting that gives the pool outright. */
  readonly fixedPool?: { readonly name: string; readonly gib: number };
  /** A setting that lowers it. */
  readonly tokenCap?: { readonly name: string; readonly tokens: number };
  /** It refuses to start unless the pool holds one request of this many tokens. */
  readonly mustHold?: number;
  /** The multiple that its kernels pad experts to here, where that is not the model's. */
  readonly paddedTo?: number;
  /** The share of the split weights that DP attention still spreads over all ranks. */
  readonly spreadUnderDp?: { readonly most: number; readonly likely: number };
}

/** Host memory that each rank pins for offloaded KV cache. */
export interface HostCache {
  readonly name: string;
  readonly gib: number;
  /** It follows from the estimated pool. */
  readonly isEstimate?: boolean;
}

/** A figure in a worker's log. The pattern's groups are summed, and it must mean the same to Python. */
export interface LoggedFigure {
  readonly pattern: RegExp;
  /** Which counts, of those that ranks, draft models and trial runs log. */
  readonly take: 'most' | 'least' | 'last';
}

export interface Remedy {
  /** Matches the error that ended the worker. */
  readonly error: RegExp;
  /** It applies only if the log has the first of these, with no second after it. */
  readonly during?: readonly [start: RegExp, end?: RegExp];
  /** Names the setting to change, and in which direction. */
  readonly advice: string;
}
