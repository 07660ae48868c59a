import { type ModelName, modelNamed } from '../catalogue/models.js';
import { Problem } from '../problem.js';
import { type EngineName, engineName, type FrontendName, type RoleName, type Transfer } from '../schema/deployment.js';
import type { Model } from '../schema/model.js';
import { parse } from '../schema/parse.js';
import { count, name as fileName } from '../schema/values.js';
import { evalRequest, roleLayer, roleLayout, searchRequest } from './arguments.js';
import {
  type Axes,
  type Combination,
  combinationsOf,
  type Coordinate,
  withCombination,
  withoutSuffixes,
} from './axes.js';
import { spendCall } from './call-budget.js';
import { callSite } from './call-site.js';
import type { Layout } from './layout.js';
import type { After, Known, Naming, Step } from './misuse.js';
import * as options from './options.js';
import type { RolePoint, Setting, Settings } from './point.js';
import type { Preset } from './preset.js';
import type { EnvSettings, FlagSettings, ForRoles } from './role-settings.js';
import { type Layer, layerOf, type Spec } from './spec.js';
import type { Suite, SuiteName } from './suites.js';

type Serving = 'model' | 'engine' | 'topology';
type NoSuchModel<M> = `There is no model called ${M & string}. Choose a built-in one, or pass defineModel({...}).`;
type NoSuchSuite<S> =
  `There is no eval called ${S & string}. For another lm-eval task, pass { framework: 'lm-eval', suite }.`;

/**
 * A benchmark, built up call by call from `cluster()`. Every call returns a new one, so a base can be forked freely.
 * Where two calls set the same thing, the later wins. Plain `Benchmark` is any of them, finished or not:
 * `const tuned = (benchmark: Benchmark) => benchmark.flags({ 'page-size': 64 })`.
 */
export class Benchmark<out Missing extends Step = Step, out E extends EngineName = EngineName> {
  /** @internal */
  readonly spec: Spec;

  /** @internal */
  constructor(spec: Spec) {
    spendCall();
    this.spec = Object.freeze(spec);
    Object.freeze(this);
  }

  #next<M extends Step = Missing, F extends EngineName = E>(
    method: string,
    change: Partial<Spec> | ((spec: Spec) => Partial<Spec>),
    layer?: Layer,
  ): Benchmark<M, F> {
    const site = layer?.site ?? callSite();
    const changed = (spec: Spec): Spec => {
      const next = { ...spec, ...(typeof change === 'function' ? change(spec) : change) };
      const layers = layer ? [...next.layers, layer] : next.layers;
      return { ...next, layers, calls: { method, site, earlier: next.calls }, others: spec.others?.map(changed) };
    };
    return new Benchmark(changed(this.spec));
  }

  #set(method: string, settings: { readonly [K in keyof options.JobValues]?: unknown }): Benchmark<Missing, E> {
    return this.#next(method, {}, layerOf('job', settings));
  }

  /** Names the generated files and the Slurm jobs. Default: model, cluster, engine, layouts and workload. */
  name(name: string): Benchmark<Missing, E> {
    return this.#next('name', { name: parse(fileName, name, 'name'), axes: withoutSuffixes(this.spec.axes) });
  }

  /** The model to serve: `.model('dsr1-fp8')`. Any but the preset's own discards the preset. */
  model<const M extends string | Model>(
    model: Known<M, ModelName | Model, NoSuchModel<M>>,
  ): Benchmark<Naming<Missing, 'model'>, E> {
    return this.#next('model', { model: modelNamed(model as ModelName | Model) });
  }

  /** The engine, and any of srt-slurm's engine-wide knobs. Any but the preset's own discards the preset. */
  engine<F extends EngineName>(engine: F, knobs: options.FlagObject = {}): Benchmark<Naming<Missing, 'engine'>, F> {
    // One engine's knobs mean nothing to another.
    const kept = (spec: Spec) =>
      spec.layers.filter(({ settings }) => engine === spec.engine || !settings.engineOptions);
    return this.#next(
      'engine',
      (spec) => ({ engine: parse(engineName, engine, 'engine'), layers: kept(spec) }),
      layerOf('job', { engineOptions: knobs }),
    );
  }

  /** Serves a preset's model with its engine, image and settings, in place of the cluster's default preset. */
  preset<F extends EngineName>(preset: Preset<F>): Benchmark<Exclude<Missing, 'model' | 'engine'> | 'preset', F> {
    return this.#next('preset', { preset, model: undefined, engine: undefined });
  }

  /** The container image of the workers, and by default of the frontend and the client. */
  image(image: Setting<string>): Benchmark<Missing, E> {
    return this.#set('image', { image });
  }

  /** Workers that each do both prefill and decode: `.agg(tp8)`. */
  agg(layout: Layout): Benchmark<Exclude<Missing, 'topology'>, E> {
    return this.#next('agg', { layouts: { agg: roleLayout('agg', layout) } });
  }

  /** Separate prefill and decode workers: `.disagg({ prefill: tp8.workers(2), decode: dep8 })`. */
  disagg(roles: { readonly prefill: Layout; readonly decode: Layout }): Benchmark<Exclude<Missing, 'topology'>, E> {
    const layouts = { prefill: roleLayout('prefill', roles.prefill), decode: roleLayout('decode', roles.decode) };
    return this.#next('disagg', { layouts });
  }

  /** Engine flags for every role, or for one. Objects merge by key, and `undefined` removes a flag. */
  flags(...given: ForRoles<FlagSettings<E>>): Benchmark<Missing, E> {
    return this.#next('flags', {}, roleLayer('flags', given));
  }

  /** The workers' environment, for every role or for one. `undefined` removes a variable. */
  env(...given: ForRoles<EnvSettings<RolePoint>>): Benchmark<Missing, E> {
    return this.#next('env', {}, roleLayer('env', given));
  }

  /** One role's nodes, hardware or image: `.role('decode', { nodes: 'colocate' })`. */
  role(
    role: RoleName,
    settings: { readonly [K in keyof options.RoleOptions]: Setting<options.RoleOptions[K], RolePoint> },
  ): Benchmark<Missing, E> {
    return this.#next('role', {}, roleLayer(undefined, [role, settings]));
  }

  /** Speculative decoding, which sets flags and labels alike: `.speculate({ method: 'mtp', steps: 2 })`. */
  speculate(
    speculation: Settings<options.SpeculationOptions> | Setting<options.SpeculationOptions | null>,
  ): Benchmark<Missing, E> {
    return this.#set('speculate', { speculation });
  }

  /** How KV caches travel from prefill to decode. */
  transfer(transfer: Transfer): Benchmark<Missing, E> {
    return this.#set('transfer', { transfer });
  }

  /** Offloads KV cache to a share of host memory: `.offload({ backend: 'hicache', utilization: 0.8 })`. */
  offload(offload: Setting<options.OffloadOptions | null>): Benchmark<Missing, E> {
    return this.#set('offload', { offload });
  }

  /** The servers' context length. Default: ISL + OSL + 256, or the model's own for other workloads. */
  context(tokens: Setting<number>): Benchmark<Missing, E> {
    return this.#set('context', { context: tokens });
  }

  /** What stands in front of the workers. Default: the engine's own router, or nothing before a lone worker. */
  frontend(
    kind: FrontendName,
    settings: { readonly [K in keyof options.FrontendOptions]: Setting<options.FrontendOptions[K]> } = {},
  ): Benchmark<Missing, E> {
    return this.#set('frontend', { frontend: { ...settings, kind } });
  }

  /** A process that starts before the workers: `.service('store', { kind: 'mooncake-master' })`. */
  service(name: string, service: Settings<options.ServiceOptions>): Benchmark<Missing, E> {
    return this.#set('service', { services: { [name]: service } });
  }

  /** Gives each worker a node of its own, even where several would fit on one. */
  spread(spread = true): Benchmark<Missing, E> {
    return this.#set('spread', { spread });
  }

  /** The environment of every process: workers, frontend and client. It beats a role's own. */
  jobEnv(env: EnvSettings): Benchmark<Missing, E> {
    return this.#set('jobEnv', { jobEnv: env });
  }

  /** Passes variables such as `HF_TOKEN` on from the submitting shell. Their values are never written anywhere. */
  secrets(...names: string[]): Benchmark<Missing, E> {
    return this.#set('secrets', { secrets: Object.fromEntries(names.map((name) => [name, true])) });
  }

  /** Mounts a host path in every container. */
  mount(host: string, container: string, access: { readonly readOnly?: boolean } = {}): Benchmark<Missing, E> {
    return this.#set('mount', { mounts: { [container]: { host, container, ...access } } });
  }

  /** Runs a script in each worker's container first: a `./` path in the project, or one of srtctl's by name. */
  setupScript(script: string): Benchmark<Missing, E> {
    return this.#set('setupScript', { setupScript: script });
  }

  /** Random prompts of up to `isl` tokens, with answers of up to `osl`. The options default to InferenceX's. */
  fixedSeq(
    isl: number,
    osl: number,
    settings: Settings<options.FixedSeqOptions> = {},
  ): Benchmark<Exclude<Missing, 'workload'>, E> {
    const workload = { kind: 'fixedSeq', isl: parse(count, isl, 'isl'), osl: parse(count, osl, 'osl') } as const;
    return this.#next('fixedSeq', { workload }, layerOf('job', { fixedSeq: settings }));
  }

  /** Replays coding-agent traces (AgentX). Each concurrency gets an allocation of its own. */
  agentic(settings: Settings<options.AgenticOptions> = {}): Benchmark<Exclude<Missing, 'workload'>, E> {
    return this.#next('agentic', { workload: { kind: 'agentic' } }, layerOf('job', { agentic: settings }));
  }

  /** A workload of your own: a shell `command`, or another of srt-slurm's benchmark types. `.conc()` is optional. */
  custom(workload: options.CustomOptions): Benchmark<Exclude<Missing, 'workload' | 'conc'>, E> {
    return this.#next('custom', { workload: { kind: 'custom', ...parse(options.customOptions, workload, 'custom') } });
  }

  /** The concurrencies to measure, in order: `.conc([256, 512])` or `.conc(doubling(1, 128))`. */
  conc(
    levels: After<Missing, Serving | 'workload', 'conc', number | readonly number[]>,
  ): Benchmark<Exclude<Missing, 'conc' | 'preset'>, E> {
    const conc = parse(options.concurrencies, typeof levels === 'number' ? [levels] : levels, 'conc');
    return this.#next('conc', { conc, search: undefined });
  }

  /**
   * In place of `.conc()`: finds the concurrency with the most throughput that meets every objective, on one load of
   * the model. The servers are sized for the upper bound. A list of objectives is several tiers, which share their probes.
   *
   * @example
   * chat.search({ conc: [1, 512], meet: { ttftMs: { p99: 2000 }, tokensPerUser: { p50: 40 } } });
   */
  search(
    search: After<Missing, Serving | 'workload', 'search', options.SearchOptions>,
  ): Benchmark<Exclude<Missing, 'conc' | 'preset'>, E> {
    return this.#next('search', searchRequest(search as options.SearchOptions));
  }

  /** Measures each point this many times, and shows the median with its spread: `.repeat(3)`. Default: once. */
  repeat(times: number): Benchmark<Missing, E> {
    return this.#next('repeat', { repeat: parse(options.repeats, times, 'repeat') });
  }

  /** After the measurements, traces a few steps under load with the engine's own profiler: `.profile({ conc: 64, steps: 5 })`. */
  profile(settings: options.ProfileOptions = {}): Benchmark<Missing, E> {
    return this.#next('profile', { profile: parse(options.profileOptions, settings, 'profile') });
  }

  /** Checks accuracy, by default in a job of its own at the highest concurrency: `.eval('gsm8k', { limit: 100 })`. */
  eval<const S extends string | Suite>(
    suite: After<Missing, 'conc', 'eval', Known<S, SuiteName | Suite, NoSuchSuite<S>>>,
    settings: options.EvalOptions = {},
  ): Benchmark<Missing, E> {
    const request = evalRequest(suite as SuiteName | Suite, settings);
    return this.#next('eval', ({ evals }) => ({
      evals: [...evals.filter((other) => other.suite !== request.suite), request],
    }));
  }

  /** The image, environment and node of the load generator and the evals. */
  client(client: Settings<options.ClientOptions>): Benchmark<Missing, E> {
    return this.#set('client', { client });
  }

  /** The time limit, the readiness deadline, and raw options: `.slurm({ directives: { qos: 'high' } })`. */
  slurm(slurm: Settings<options.SlurmOptions>): Benchmark<Missing, E> {
    return this.#set('slurm', { slurm });
  }

  /** Samples GPU power, by default every second. With `required`, invalid samples fail the run. */
  power(power: options.PowerOptions | null = {}): Benchmark<Missing, E> {
    return this.#set('power', { power });
  }

  /** Overrides how InferenceX files the results. Layouts and speculation always come from the flags. */
  labels(labels: Settings<options.LabelOptions>): Benchmark<Missing, E> {
    return this.#set('labels', { labels });
  }

  /** Raw fields merged over the srt-slurm recipe. If they change what runs, there is no sbatch script. */
  srt(fields: Setting<options.FlagObject>): Benchmark<Missing, E> {
    return this.#set('srt', { srt: fields });
  }

  /** Accepts a warning, for a reason that reviewers can read: `.waive('tight-context', 'ran clean upstream')`. */
  waive(code: string, reason: string): Benchmark<Missing, E> {
    return this.#set('waive', { waivers: { [code]: reason } });
  }

  /** Adds no flag or variable unasked: no preset, context, served name, cache or offload flags, or cluster env. */
  bare(): Benchmark<Missing, E> {
    return this.#next('bare', { bare: true });
  }

  /**
   * One benchmark for each combination of the axes' values, 1,000 at most. Each adds its values to its name, unless
   * `build` names it, and its allocations keep them as `axes`.
   *
   * @example
   * chat.vary({ chunk: [8192, 16384] }, (benchmark, { chunk }) => benchmark.flags({ 'chunked-prefill-size': chunk }));
   */
  vary<const A extends Axes, B extends Benchmark>(
    axes: A,
    build: (benchmark: this, combination: Combination<A>) => B | readonly B[],
  ): B[] {
    return combinationsOf(axes).flatMap((choices) => {
      const combination = Object.fromEntries(choices.map(({ axis, given }) => [axis, given])) as Combination<A>;
      return [build(this, combination)].flat().map((built) => {
        if (!(built instanceof Benchmark)) {
          throw new Problem(
            'invalid-value',
            "The function of .vary() returned no benchmark. Return the chain's result.",
          );
        }
        const named = (axes: readonly Coordinate[] = []) =>
          built.spec.name === this.spec.name ? axes : withoutSuffixes(axes);
        const axes = withCombination(named(this.spec.axes), named(choices), built.spec.axes ?? []);
        return built.#next('vary', { axes }) as B;
      });
    });
  }

  /** Applies a function in mid-chain: `.with(tunedForLatency)`. */
  with<T>(step: (benchmark: this) => T): T {
    return step(this);
  }
}
