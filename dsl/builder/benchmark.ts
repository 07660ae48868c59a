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
import type { EachSetting, RolePoint, Setting, Settings } from './point.js';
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
 * Where two calls set the same thing, the later wins.
 *
 * A plain `Benchmark` is any of them, finished or not:
 * `(benchmark: Benchmark) => benchmark.flags({ 'page-size': 64 })`.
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

  /**
   * Names the generated files and the Slurm jobs. By default the name joins the model, precision, cluster, engine,
   * layouts and workload, as in `dsv4-fp4-mi355x-sglang-tp8-8k1k`.
   *
   * A name may have up to 200 ASCII letters, digits and `. _ + -`. It must be unique in the project, ignoring case.
   *
   * If the points need several jobs, each adds `-c` and its highest concurrency. An eval's job adds its suite.
   *
   * @example
   * ```ts
   * cluster('mi355x').name('nightly').agg(tp8).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * #SBATCH --job-name=nightly
   * ```
   */
  name(name: string): Benchmark<Missing, E> {
    return this.#next('name', { name: parse(fileName, name, 'name'), axes: withoutSuffixes(this.spec.axes) });
  }

  /**
   * Chooses the model to serve: the name of one in `models`, or the result of `defineModel()`. The default is the
   * preset's model. Naming any other discards the whole preset, so name an engine and an image too.
   *
   * @example
   * ```ts
   * cluster('h200').model('dsr1-fp8').engine('sglang').image('lmsysorg/sglang:v0.5.16-cu130')
   *   .agg(tp8).fixedSeq(1024, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * --model-path deepseek-ai/DeepSeek-R1-0528
   * ```
   */
  model<const M extends string | Model>(
    model: Known<M, ModelName | Model, NoSuchModel<M>>,
  ): Benchmark<Naming<Missing, 'model'>, E> {
    return this.#next('model', { model: modelNamed(model as ModelName | Model) });
  }

  /**
   * Chooses the engine: `sglang`, `vllm`, `trtllm`, `atom` or `llamacpp`. The default is the preset's engine. Naming
   * any other discards the whole preset, so name a model and an image too.
   *
   * `knobs` are srt-slurm's engine-wide settings, such as vLLM's `connector`. Naming another engine later drops them.
   *
   * @example
   * ```ts
   * cluster('h200').model('dsr1-fp8').engine('vllm').image('vllm/vllm-openai:v0.21.0')
   *   .agg(tp8).fixedSeq(1024, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * --tensor-parallel-size 8
   * ```
   */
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

  /**
   * Serves a preset's model with its engine, image and settings. It replaces the cluster's default preset, and any
   * model or engine named before. The benchmark's own settings win over the preset's, whichever comes first.
   *
   * @example
   * ```ts
   * const r1 = definePreset({ model: 'dsr1-fp8', engine: 'sglang', image: 'lmsysorg/sglang:v0.5.16-cu130' });
   * cluster('h200').preset(r1).agg(tp8).fixedSeq(1024, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * image lmsysorg/sglang:v0.5.16-cu130 ...
   * ```
   */
  preset<F extends EngineName>(preset: Preset<F>): Benchmark<Exclude<Missing, 'model' | 'engine'> | 'preset', F> {
    return this.#next('preset', { preset, model: undefined, engine: undefined });
  }

  /**
   * Sets the workers' container image, or one of the cluster's `imageAliases`. The frontend and the client use it too,
   * unless they name their own. The default is the preset's image. A cluster without containers needs none.
   *
   * @example
   * ```ts
   * cluster('mi355x').image('lmsysorg/sglang-rocm:v0.5.15-rocm720-mi35x-20260713').agg(tp8).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * image lmsysorg/sglang-rocm:v0.5.15-rocm720-mi35x-20260713 ...
   * ```
   */
  image(image: Setting<string>): Benchmark<Missing, E> {
    return this.#set('image', { image });
  }

  /**
   * Runs workers that each do both prefill and decode. Their role is called `agg`. The node count follows from the
   * layout.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8.workers(2)).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * #SBATCH --nodes=2
   * start agg_w0 --group agg --node 0 ...
   * start agg_w1 --group agg --node 1 ...
   * ```
   */
  agg(layout: Layout): Benchmark<Exclude<Missing, 'topology'>, E> {
    return this.#next('agg', { layouts: { agg: roleLayout('agg', layout) } });
  }

  /**
   * Runs prefill and decode on separate workers, behind the engine's router. The node count follows from the layouts.
   * `.transfer()` chooses how the KV cache travels between them.
   *
   * @example
   * ```ts
   * cluster('mi355x').disagg({ prefill: tp8.workers(2), decode: dep8 }).fixedSeq(8192, 1024).conc(256);
   * ```
   * The script has:
   * ```sh
   * #SBATCH --nodes=3
   * start prefill_w0 --group prefill --node 0 ...
   * start prefill_w1 --group prefill --node 1 ...
   * start decode_w0 --group decode --node 2 ...
   * ```
   */
  disagg(roles: {
    /** The workers that read prompts. */
    readonly prefill: Layout;
    /** The workers that write answers. */
    readonly decode: Layout;
  }): Benchmark<Exclude<Missing, 'topology'>, E> {
    const layouts = { prefill: roleLayout('prefill', roles.prefill), decode: roleLayout('decode', roles.decode) };
    return this.#next('disagg', { layouts });
  }

  /**
   * Sets engine flags, written without dashes. Name a role first to set them for that role alone.
   *
   * - `undefined` removes a flag, even one from the preset or from another call.
   * - `false` turns a flag off, even one that the engine has on by default.
   * - An alias replaces the flag that it stands for.
   * - Objects merge by key, and reach the command line as JSON.
   *
   * A value may be a function of the point. Points that need different servers then get a job each.
   *
   * @example
   * ```ts
   * cluster('mi355x')
   *   .agg(tp8)
   *   .flags({ 'max-running-requests': ({ conc }) => Math.max(conc, 32) })
   *   .fixedSeq(8192, 1024)
   *   .conc([16, 32, 64]);
   * ```
   * This gives two scripts:
   * ```sh
   * --max-running-requests 32   # ...-8k1k-c32.sbatch, for 16 and 32
   * --max-running-requests 64   # ...-8k1k-c64.sbatch, for 64
   * ```
   */
  flags(...roleAndFlags: ForRoles<FlagSettings<E>>): Benchmark<Missing, E> {
    return this.#next('flags', {}, roleLayer('flags', roleAndFlags));
  }

  /**
   * Sets the workers' environment variables, over the cluster's and the preset's. Name a role first to set them for
   * that role alone. `undefined` removes a variable. A value may be a function of the point.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).env({ NCCL_DEBUG: 'WARN' }).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * NCCL_DEBUG=WARN
   * ```
   */
  env(...roleAndEnv: ForRoles<EnvSettings<RolePoint>>): Benchmark<Missing, E> {
    return this.#next('env', {}, roleLayer('env', roleAndEnv));
  }

  /**
   * Sets where one role runs, and from which image. By default a role gets the fewest nodes that fit, and decode starts
   * on a fresh node.
   *
   * @example
   * ```ts
   * cluster('mi355x')
   *   .disagg({ prefill: tp4, decode: tp4 })
   *   .role('decode', { nodes: 'colocate' })
   *   .fixedSeq(8192, 1024)
   *   .conc(64);
   * ```
   * The script has:
   * ```sh
   * #SBATCH --nodes=1
   * start decode_w0 --group decode --node 0 ...
   * ```
   */
  role(role: RoleName, settings: EachSetting<options.RoleOptions, RolePoint>): Benchmark<Missing, E> {
    return this.#next('role', {}, roleLayer(undefined, [role, settings]));
  }

  /**
   * Turns on speculative decoding, which sets the engine's flags and the results' labels alike. It is off by default. A
   * later call replaces an earlier one whole, and `null` turns it off again.
   *
   * @example
   * ```ts
   * cluster('h200').model('dsr1-fp8').engine('sglang').image('lmsysorg/sglang:v0.5.16-cu130')
   *   .agg(tp8).speculate({ method: 'mtp', steps: 2 }).fixedSeq(1024, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * --speculative-algorithm EAGLE
   * --speculative-num-steps 2
   * SPEC_DECODING=mtp
   * ```
   */
  speculate(speculation: Setting<EachSetting<options.SpeculationOptions> | null>): Benchmark<Missing, E> {
    return this.#set('speculate', { speculation });
  }

  /**
   * Chooses how the KV cache travels from prefill to decode: `nixl`, `mooncake`, `mori` or `ucx`. The default is the
   * preset's choice, or else the engine's. It has no effect on aggregated workers.
   *
   * @example
   * ```ts
   * cluster('h200').model('dsr1-fp8').engine('sglang').image('lmsysorg/sglang:v0.5.16-cu130')
   *   .disagg({ prefill: tp8, decode: tp8 }).transfer('nixl').fixedSeq(1024, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * --disaggregation-transfer-backend nixl
   * ```
   */
  transfer(transfer: Transfer): Benchmark<Missing, E> {
    return this.#set('transfer', { transfer });
  }

  /**
   * Lets prefill and aggregated workers keep KV cache in host memory, and turns their prefix caching on. The size comes
   * from the cluster's `dramMib`. It is off by default, and `null` turns it off again.
   *
   * @example
   * ```ts
   * cluster('h200').model('dsr1-fp8').engine('sglang').image('lmsysorg/sglang:v0.5.16-cu130')
   *   .agg(tp8).offload({ backend: 'hicache', utilization: 0.8 }).agentic().conc(16);
   * ```
   * The script has:
   * ```sh
   * --enable-hierarchical-cache
   * --hicache-size 154
   * ```
   */
  offload(offload: Setting<options.OffloadOptions | null>): Benchmark<Missing, E> {
    return this.#set('offload', { offload });
  }

  /**
   * Sets the servers' context length in tokens. Unless the preset sets one, the default is ISL + OSL + 256 for
   * `.fixedSeq()`. Other workloads leave it to the engine.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).context(16_384).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * --context-length 16384
   * ```
   */
  context(tokens: Setting<number>): Benchmark<Missing, E> {
    return this.#set('context', { context: tokens });
  }

  /**
   * Chooses what stands in front of the workers: `sglang-router`, `vllm-router`, `trtllm-serve`, `atomesh`, `dynamo` or
   * `none`. Naming another kind drops the settings of the earlier one.
   *
   * The default is the engine's own router, or nothing before a lone worker. ATOM always has `atomesh`, and several
   * aggregated TensorRT-LLM workers get `dynamo`.
   *
   * @example
   * ```ts
   * cluster('mi355x')
   *   .agg(tp8.workers(2))
   *   .frontend('sglang-router', { flags: { policy: 'round_robin' } })
   *   .fixedSeq(8192, 1024)
   *   .conc(64);
   * ```
   * The script has:
   * ```sh
   * --policy round_robin
   * start frontend --group frontend --node 0 ...
   * ```
   */
  frontend(kind: FrontendName, settings: EachSetting<options.FrontendOptions> = {}): Benchmark<Missing, E> {
    return this.#set('frontend', { frontend: { ...settings, kind } });
  }

  /**
   * Starts another process before the workers. The job fails if that process exits. Calls with the same name merge.
   *
   * Its command and variables may use `{node}`, `{node_ip}`, `{head_node}`, `{head_ip}`, `{infra_node}`, `{infra_ip}`,
   * `{master_port}` and `{metadata_port}`. Other braces are plain text.
   *
   * @example
   * ```ts
   * cluster('mi355x')
   *   .agg(tp8)
   *   .service('store', { command: ['redis-server'], image: 'redis:7.4', port: 6379 })
   *   .fixedSeq(8192, 1024)
   *   .conc(64);
   * ```
   * The script has:
   * ```sh
   * start store --group store --node 0 ...
   * probe 'store listening on 6379' ...
   * ```
   */
  service(name: string, service: Settings<options.ServiceOptions>): Benchmark<Missing, E> {
    return this.#set('service', { services: { [name]: service } });
  }

  /**
   * Gives each worker a node of its own. By default, small workers share a node. `.spread(false)` goes back to that.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp4.workers(2)).spread().fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * #SBATCH --nodes=2
   * ```
   */
  spread(spread = true): Benchmark<Missing, E> {
    return this.#set('spread', { spread });
  }

  /**
   * Sets environment variables for the workers, the frontend and the client. They win over those of `.env()`.
   * `undefined` removes one that an earlier `.jobEnv()` set.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).jobEnv({ TZ: 'UTC' }).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * TZ=UTC
   * ```
   */
  jobEnv(env: EnvSettings): Benchmark<Missing, E> {
    return this.#set('jobEnv', { jobEnv: env });
  }

  /**
   * Passes variables on from the shell that submits the job. Only their names are written to the generated files.
   *
   * If a process prints a secret's value, the job blots it out of the run folder as it ends. `HF_TOKEN` is passed on
   * and blotted out even if you do not name it. The job warns wherever it has to leave a value:
   *
   * - A value under 8 characters is never blotted out.
   * - `plan.json` and `files/` are never changed.
   * - Results and power samples are never changed.
   *
   * In `status.json` and `logs/outcomes.jsonl`, only the fields `cause` and `why` are blotted out.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).secrets('HF_TOKEN').fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * --secret HF_TOKEN
   * ```
   */
  secrets(...names: string[]): Benchmark<Missing, E> {
    return this.#set('secrets', { secrets: Object.fromEntries(names.map((name) => [name, true])) });
  }

  /**
   * Mounts a host path in every container, besides the cluster's own mounts. A folder is mounted before any mount
   * inside it. Neither path may hold a comma or a colon.
   *
   * Under Pyxis, neither may hold a dollar sign, a double quote, a backtick or a backslash. Pyxis 0.16 cannot mount a
   * path with a space either.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).mount('/data/kernels', '/kernels', { readOnly: true }).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * add_mount /data/kernels /kernels ro
   * ```
   */
  mount(
    host: string,
    container: string,
    access: {
      /** Keeps the containers from writing there. Default: `false`. */
      readonly readOnly?: boolean;
    } = {},
  ): Benchmark<Missing, E> {
    return this.#set('mount', { mounts: { [container]: { host, container, ...access } } });
  }

  /**
   * Runs a script in each worker's container before the engine starts, and in those of Dynamo's frontend and
   * vllm-router. Give a `./` path in the project, or the name of a script in the cluster's `paths.configs`.
   *
   * The plan holds the hash of a `./` script, so generate again after you edit it.
   *
   * @example
   * ```ts
   * cluster('mi355x', { paths: { configs: '/it-share/configs' } })
   *   .agg(tp8)
   *   .setupScript('patch.sh')
   *   .fixedSeq(8192, 1024)
   *   .conc(64);
   * ```
   * The recipe has:
   * ```yaml
   * setup_script: patch.sh
   * ```
   */
  setupScript(script: string): Benchmark<Missing, E> {
    return this.#set('setupScript', { setupScript: script });
  }

  /**
   * Sends random prompts of up to `isl` tokens, and asks for answers of up to `osl`. The options default to
   * InferenceX's, unless the preset changes them.
   *
   * Prefix caching is turned off, since the seeded prompts repeat. `.offload()` turns it back on.
   *
   * The first point that fails ends the sweep, and earlier results are kept. A point fails if:
   *
   * - Over 5% of its requests fail. An answer under 90% of the shortest length asked for counts as failed, since
   *   engines abort requests without an error.
   * - The server reports no output tokens. Under AIPerf, it also fails on more tokens than the streams could hold.
   * - Its prompts average over 10% outside the range asked for.
   * - Its answers average over 10% above `osl`. ATOM before 0.1.6 ignores that limit on the chat endpoint.
   *
   * Before the first point, the server and the client count one prompt's tokens. The job fails if they differ by over
   * 10%, apart from special tokens and the chat template.
   *
   * A point's result is `logs/sa-bench_isl_ISL_osl_OSL/results_concurrency_C_gpus_G_ctx_P_gen_D.json`. `P` and `D`
   * count the GPUs of prefill and decode, and `D` is 0 for aggregated workers. The file has InferenceX's keys, and
   * `load_generator` and `cut_short`, the count of aborted answers. AIPerf adds `text_bytes` and `chunks_received`.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).fixedSeq(8192, 1024, { percentiles: [50, 99] }).conc(64);
   * ```
   * The script has:
   * ```sh
   * ISL=8192
   * OSL=1024
   * RANDOM_RANGE_RATIO=0.8
   * 'METRIC_PERCENTILES=50,99'
   * ```
   */
  fixedSeq(
    isl: number,
    osl: number,
    settings: Settings<options.FixedSeqOptions> = {},
  ): Benchmark<Exclude<Missing, 'workload'>, E> {
    const workload = { kind: 'fixedSeq', isl: parse(count, isl, 'isl'), osl: parse(count, osl, 'osl') } as const;
    return this.#next('fixedSeq', { workload }, layerOf('job', { fixedSeq: settings }));
  }

  /**
   * Replays recorded coding-agent sessions (AgentX), with prefix caching on. Each concurrency gets a job of its own, so
   * that it starts with cold caches.
   *
   * A replay fails if:
   *
   * - Over 10% of its requests fail. An answer under 90% of the length asked for counts as failed, though InferenceX's
   *   fields still include it.
   * - The server reports no output tokens.
   * - The server's token counts are impossible, such as more tokens than the requests had bytes. Throughput rests on
   *   those counts, so `collect` checks them again.
   *
   * AIPerf's records go to `logs/agentic/conc_C/aiperf_artifacts/`. `collect` computes InferenceX's fields from them.
   *
   * @example
   * ```ts
   * cluster('h200').model('dsr1-fp8').engine('sglang').image('lmsysorg/sglang:v0.5.16-cu130')
   *   .agg(tp8).agentic({ durationSeconds: 1800 }).conc([16, 32]);
   * ```
   * This gives two scripts:
   * ```sh
   * DURATION=1800
   * CONC_LIST=16   # ...-agentic-c16.sbatch
   * CONC_LIST=32   # ...-agentic-c32.sbatch
   * ```
   */
  agentic(settings: Settings<options.AgenticOptions> = {}): Benchmark<Exclude<Missing, 'workload'>, E> {
    return this.#next('agentic', { workload: { kind: 'agentic' } }, layerOf('job', { agentic: settings }));
  }

  /**
   * Runs a workload of your own once the servers are ready: a shell `command`, or another of srt-slurm's benchmark
   * types. It needs no `.conc()`.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).custom({ command: 'run.sh' }).client({ env: { ROUNDS: 3 } });
   * ```
   * The script has:
   * ```sh
   * ROUNDS=3
   * bash -lc run.sh
   * ```
   */
  custom(workload: options.CustomOptions): Benchmark<Exclude<Missing, 'workload' | 'conc'>, E> {
    return this.#next('custom', { workload: { kind: 'custom', ...parse(options.customOptions, workload, 'custom') } });
  }

  /**
   * Sets the concurrencies to measure, in order: one number, or a list of up to 1,000 with none twice. It comes after
   * the model, the engine, the topology and the workload. It replaces an earlier `.conc()` or `.search()`.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).fixedSeq(8192, 1024).conc([4, 16, 64]);
   * ```
   * The script has:
   * ```sh
   * 'CONC_LIST=4 16 64'
   * ```
   */
  conc(
    levels: After<Missing, Serving | 'workload', 'conc', number | readonly number[]>,
  ): Benchmark<Exclude<Missing, 'conc' | 'preset'>, E> {
    const conc = parse(options.concurrencies, typeof levels === 'number' ? [levels] : levels, 'conc');
    return this.#next('conc', { conc, search: undefined });
  }

  /**
   * Finds the concurrency with the most throughput that meets every objective, on one load of the model. It stands in
   * place of `.conc()`.
   *
   * - Each probe is an ordinary point, with the usual checks and files. `logs/search.json` lists them.
   * - The servers are sized for the upper bound: a flag such as `({ conc }) => conc` gets that value.
   * - The servers' prefix cache is flushed between probes. If it cannot be, `generate` fails with `no-cache-flush`.
   * - Each probe of a replay takes its whole `durationSeconds`. Allow for ten of them in the time limit.
   *
   * `collect` shows a row for each tier, with one of these outcomes:
   *
   * | Outcome | Meaning | Status |
   * | --- | --- | --- |
   * | `found` | A higher concurrency misses an objective. | `passed` |
   * | `plateau` | More load adds almost no throughput. | `passed` |
   * | `nothing fails` | The objectives hold up to the upper bound. Raise it to look further. | `passed` |
   * | `nothing passes` | Even the lowest load misses an objective. The job still exits 0. | `unmet` |
   * | `out of time` | The job reached its time limit. | `missing` |
   * | `unfinished` | The job was cancelled, is still running, or failed before a probe. | `missing` |
   * | `failed probe` | A probe failed as any point can, which fails the job. | `failed` |
   *
   * @example
   * ```ts
   * cluster('mi355x')
   *   .agg(tp8)
   *   .fixedSeq(8192, 1024)
   *   .search({ conc: [1, 512], meet: { ttftMs: { p99: 2000 }, tokensPerUser: { p50: 40 } } });
   * ```
   * The script has:
   * ```sh
   * --max-running-requests 512
   * SEARCH_FROM=1
   * 'SEARCH_MEET=[{"ttftMs.p99":2000,"tokensPerUser.p50":40}]'
   * ```
   */
  search(
    search: After<Missing, Serving | 'workload', 'search', options.SearchOptions>,
  ): Benchmark<Exclude<Missing, 'conc' | 'preset'>, E> {
    return this.#next('search', searchRequest(search as options.SearchOptions));
  }

  /**
   * Measures each point this many times, up to 100. The default is once. The job runs all the points, and then all of
   * them again.
   *
   * - Results show each figure's median, and its spread over the rounds.
   * - InferenceX's file for a point is that of the round with the median throughput. Of two, it is the slower.
   * - A point fails if any round fails. `submit --resume` runs only the rounds that did not pass.
   * - Later rounds write to folders of their own, such as `logs/repeat-2/`.
   * - If the servers' prefix cache cannot be flushed, each round gets a job of its own.
   * - Evals are not repeated, and a search cannot be.
   *
   * Rounds on one set of servers do not show how much a point varies between nodes or between starts.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).fixedSeq(8192, 1024).conc(64).repeat(3);
   * ```
   * The script has:
   * ```sh
   * stage fixed-sequence --node 0 ...
   * stage fixed-sequence-repeat-2 --node 0 ...
   * stage fixed-sequence-repeat-3 --node 0 ...
   * ```
   */
  repeat(times: number): Benchmark<Missing, E> {
    return this.#next('repeat', { repeat: parse(options.repeats, times, 'repeat') });
  }

  /**
   * Traces a few of the engine's steps under load, with its own PyTorch profiler. It works with SGLang and vLLM, also
   * under Dynamo. Each rank writes a trace to `logs/profile/ROLE/`, which Perfetto opens.
   *
   * The job runs the workload once more, after its points and evals. The trace begins when each user has had about one
   * answer, and the load ends once the traces are written.
   *
   * - The profiled load is never a measurement. Its figures are thrown away.
   * - If you add a profile to a finished benchmark, `submit --resume` runs only the profile.
   * - A profile runs once, even under `.repeat()`. Under `shareServers()`, a second one goes to `logs/profile-2/`.
   * - If a role writes no trace, the job fails. The points before it are kept.
   * - vLLM must be 0.13 or later. Do not set its `profiler-config`, since this call does.
   * - SGLang cannot be profiled in `grpc-mode`.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).fixedSeq(8192, 1024).conc([16, 64]).profile({ conc: 16, steps: 10 });
   * ```
   * The script has:
   * ```sh
   * stage fixed-sequence-profile --node 0 ...
   * env CONC_LIST=16 ... 'PROFILE_PLAN={"steps":10,...
   * ```
   */
  profile(settings: options.ProfileOptions = {}): Benchmark<Missing, E> {
    return this.#next('profile', { profile: parse(options.profileOptions, settings, 'profile') });
  }

  /**
   * Checks the model's accuracy. It comes after `.conc()`. Name a suite, such as `gsm8k`, or pass
   * `{ framework: 'lm-eval', suite }` for any other lm-eval task. A second call for the same suite replaces the first.
   *
   * By default the eval gets a job of its own, at the highest concurrency. That job's servers have the eval's context,
   * and nothing that changes the model's output: no simulated acceptance, and no fake expert routing.
   *
   * An eval fails if any metric of its task is under the threshold. For GSM8K, both filters count. Even an ungated eval
   * fails if the harness does, or if nothing was scored. Empty answers score as wrong, and the log counts them.
   *
   * | Framework | Suites |
   * | --- | --- |
   * | `lm-eval` | `gsm8k`, `gpqa_diamond_cot_n_shot`, or any other task |
   * | `kimi-vendor` | `kimi_tool_call_schema`, `kimi_tool_call_schema_full` |
   * | `minimax-vendor` | `minimax_m3_smoke`, `minimax_m3_full` |
   * | `bfcl` | `bfcl_smoke`, `bfcl_vllm_minimax_m3`, `bfcl_vllm_kimi` |
   *
   * The last three test tool calls. They need a tool-call parser on the server, internet on the client's node, and a
   * checkout with an `infx/` folder in `paths.inferencex`. They take one concurrency and no `limit`.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).fixedSeq(8192, 1024).conc([16, 64]).eval('gsm8k', { limit: 100 });
   * ```
   * This adds a script:
   * ```sh
   * EVAL_CONC=64          # ...-8k1k-gsm8k.sbatch
   * EVAL_THRESHOLD=0.91
   * EVAL_LIMIT=100
   * ```
   */
  eval<const S extends string | Suite>(
    suite: After<Missing, 'conc', 'eval', Known<S, SuiteName | Suite, NoSuchSuite<S>>>,
    settings: options.EvalOptions = {},
  ): Benchmark<Missing, E> {
    const request = evalRequest(suite as SuiteName | Suite, settings);
    return this.#next('eval', ({ evals }) => ({
      evals: [...evals.filter((other) => other.suite !== request.suite), request],
    }));
  }

  /**
   * Sets the image, variables and node of the load generator and the evals. By default they run on the head node, in
   * the workers' image.
   *
   * Jobs use AIPerf 0.13.0 and lm-eval 0.4.13. If the client's image lacks that exact version, the job installs it with
   * uv into a temporary environment, while it holds its GPUs. The engine's packages are not touched. uv also downloads
   * Python if the image has none that suits: AIPerf needs 3.11 to 3.13.
   *
   * `benchsmith prepare` installs both once, ahead of the jobs. If no node reaches a package index, build an image with
   * `pip install aiperf==0.13.0 'lm-eval[api]==0.4.13'` and name it here.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).client({ node: 'dedicated' }).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * #SBATCH --nodes=2
   * stage fixed-sequence --node 1 ...
   * ```
   */
  client(client: Settings<options.ClientOptions>): Benchmark<Missing, E> {
    return this.#set('client', { client });
  }

  /**
   * Sets the job's time limit, deadlines and Slurm options, over the cluster's. Several calls merge.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).slurm({ timeLimit: '02:00:00', directives: { qos: 'high' } }).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * #SBATCH --time=02:00:00
   * #SBATCH --qos=high
   * ```
   */
  slurm(slurm: Settings<options.SlurmOptions>): Benchmark<Missing, E> {
    return this.#set('slurm', { slurm });
  }

  /**
   * Samples the GPUs' power on each worker node, so that results include energy. It is off by default, and `null` turns
   * it off again. An eval's own job is never sampled.
   *
   * The worker nodes need `nvidia-smi` or `amd-smi` outside the container, and synchronised clocks. AMD GPUs are
   * recorded under their HIP ids. If `amd-smi` lists none, the sampler warns and uses that tool's own numbers.
   *
   * InferenceX accepts multi-node power only from srtctl's sampler. For a result that you will submit there, run the
   * recipe with srtctl. srtctl samples only one list of concurrencies, so with `.power()` a search, a repeat and shared
   * servers get a script and no recipe.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).power({ intervalMs: 500 }).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * sample_power 500
   * ```
   */
  power(power: options.PowerOptions | null = {}): Benchmark<Missing, E> {
    return this.#set('power', { power });
  }

  /**
   * Changes how InferenceX files the results. By default the labels follow from the model, the cluster and the servers.
   * Those for layouts and speculation always come from the flags.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).labels({ runner: 'mi355x-lab' }).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * RUNNER_TYPE=mi355x-lab
   * ```
   */
  labels(labels: Settings<options.LabelOptions>): Benchmark<Missing, E> {
    return this.#set('labels', { labels });
  }

  /**
   * Merges raw fields over the srt-slurm recipe, for settings that no other call has. If they change what runs, only
   * the recipe is written. A field that changes what a label reports, such as the image, is the error `raw-override`.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8).srt({ observability: { enabled: true } }).fixedSeq(8192, 1024).conc(64);
   * ```
   * The recipe has:
   * ```yaml
   * observability:
   *   enabled: true
   * ```
   */
  srt(fields: Setting<options.FlagObject>): Benchmark<Missing, E> {
    return this.#set('srt', { srt: fields });
  }

  /**
   * Accepts one warning code for this benchmark and those built from it. `benchsmith check` shows the reason beside the
   * warning. An error cannot be waived. A waiver that waives nothing draws `unused-call`.
   *
   * @example
   * ```ts
   * cluster('mi355x')
   *   .agg(tp8)
   *   .fixedSeq(8192, 1024, { rangeRatio: 1 })
   *   .conc(64)
   *   .waive('nonstandard-workload', 'our prompts all have one length');
   * ```
   * `benchsmith check` then shows:
   * ```text
   * ... [nonstandard-workload] rangeRatio is 1, not 0.8. ...
   *   because our prompts all have one length
   * ```
   */
  waive(code: string, reason: string): Benchmark<Missing, E> {
    return this.#set('waive', { waivers: { [code]: reason } });
  }

  /**
   * Uses only the flags and variables that you write, and those of layouts, `.speculate()`, `.transfer()` and
   * `.context()`. benchsmith adds no preset, context length, served name, cache or offload flags, and none of the
   * cluster's variables. `benchsmith import` writes this call, so that a recipe runs as it did.
   *
   * @example
   * ```ts
   * cluster('h200').model('dsr1-fp8').engine('sglang').image('lmsysorg/sglang:v0.5.16-cu130')
   *   .bare().agg(tp8).flags({ 'disable-radix-cache': true }).fixedSeq(1024, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * --tp-size 8
   * --disable-radix-cache
   * ```
   */
  bare(): Benchmark<Missing, E> {
    return this.#next('bare', { bare: true });
  }

  /**
   * Returns a list with one benchmark for each combination of the axes' values, 1,000 at most. `build` makes each one.
   * It may return a list: an empty one leaves the combination out, and another `.vary()` adds its axes.
   *
   * Each benchmark adds its values to its name. A `.name()` before `.vary()` replaces the first part. One inside
   * `build`, or later, is the whole name. The values are also kept as `axes` in the plan, `explain` and `list --json`.
   *
   * | An axis | Adds to the name |
   * | --- | --- |
   * | `chunk: [8192, 16384]` | `-chunk8192` |
   * | `backend: ['fa3', 'flashinfer']` | `-backend-fa3` |
   * | `overlap: [true, false]` | `-overlap-true` |
   * | `decode: [tp8, dep8.workers(2)]` | `-decode-2xdep8` |
   * | `draft: { off: null, mtp2: { method: 'mtp', steps: 2 } }` | `-draft-mtp2` |
   *
   * With labels, as in the last row, `build` gets the value, which may be anything, and `axes` holds the label. Text
   * over 48 characters keeps its end and gains a short digest.
   *
   * @example
   * ```ts
   * const chat = cluster('mi355x').agg(tp8).fixedSeq(8192, 1024).conc(64);
   * chat.vary({ chunk: [8192, 16384] }, (benchmark, { chunk }) => benchmark.flags({ 'chunked-prefill-size': chunk }));
   * ```
   * This gives two scripts:
   * ```sh
   * --chunked-prefill-size 8192    # ...-8k1k-chunk8192.sbatch
   * --chunked-prefill-size 16384   # ...-8k1k-chunk16384.sbatch
   * ```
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

  /**
   * Applies a function in mid-chain, and returns its result. Use it for settings that several benchmarks share.
   *
   * @example
   * ```ts
   * const smallPages = (benchmark: Benchmark) => benchmark.flags({ 'page-size': 64 });
   * cluster('mi355x').agg(tp8).with(smallPages).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * --page-size 64
   * ```
   */
  with<T>(step: (benchmark: this) => T): T {
    return step(this);
  }
}
