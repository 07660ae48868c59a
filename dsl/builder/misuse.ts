/** A type that nothing satisfies, so that the compiler's message carries a sentence. */
export interface Misuse<Why extends string> {
  readonly misuse: Why;
}

/** `Given` if it is one of `Names`. Otherwise the names, for completion, and the sentence. */
export type Known<Given, Names, Why extends string> = Given extends Names ? Given : Names | Misuse<Why>;

/**
 * What a benchmark still lacks. `preset` marks a model and an engine that the cluster's preset supplies. `untracked`
 * marks a plain `Benchmark`, which may be at any step, so that only generation can tell what it lacks.
 */
export type Step = keyof Calls | 'preset' | 'untracked';

interface Calls {
  model: '.model()';
  engine: '.engine()';
  topology: '.agg() or .disagg()';
  workload: '.fixedSeq() or .agentic()';
  conc: '.conc()';
}

/** Written in the one form that lets the compiler see that a benchmark which lacks less can stand for one which lacks more. */
type IfLacks<Missing, Steps, Then, Otherwise> = [Missing & Steps] extends [never] ? Otherwise : Then;

type Or<Missing, S extends keyof Calls, Later> = IfLacks<Missing, S, Calls[S], Later>;
type FirstCall<M> = Or<M, 'model', Or<M, 'engine', Or<M, 'topology', Or<M, 'workload', Calls['conc']>>>>;

/** `Argument`, once none of the `Needed` steps is known to be missing. */
export type After<Missing, Needed extends keyof Calls, Call extends string, Argument> = IfLacks<
  Missing,
  'untracked',
  Argument,
  IfLacks<Missing, Needed, Misuse<`Call ${FirstCall<Missing & Needed>} before .${Call}().`>, Argument>
>;

/** Naming a model or an engine leaves the preset behind, so the other must be named too. */
export type Naming<Missing, Named> = Exclude<Missing extends 'preset' ? 'model' | 'engine' : Missing, Named>;
