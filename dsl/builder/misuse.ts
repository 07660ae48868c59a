/** A type that nothing satisfies, so that the compiler's message carries a sentence. */
export interface Misuse<Why extends string> {
  readonly misuse: Why;
}

/** `Given` if it is one of `Names`. Otherwise the names, for completion, and the sentence. */
export type Known<Given, Names, Why extends string> = Given extends Names ? Given : Names | Misuse<Why>;

/** What a benchmark still lacks. `preset` marks a model and an engine that the cluster's preset supplies. */
export type Step = 'model' | 'engine' | 'topology' | 'workload' | 'conc' | 'preset';

interface Calls {
  model: '.model()';
  engine: '.engine()';
  topology: '.agg() or .disagg()';
  workload: '.fixedSeq() or .agentic()';
  conc: '.conc()';
}

/** `Argument`, once none of the `Needed` steps is missing. */
export type After<Missing, Needed extends keyof Calls, Call extends string, Argument> = [Missing & Needed] extends [
  never,
]
  ? Argument
  : Misuse<`Call ${Calls[Missing & Needed]} before .${Call}().`>;

/** Naming a model or an engine leaves the preset behind, so the other must be named too. */
export type Naming<Missing, Named> = Exclude<Missing extends 'preset' ? 'model' | 'engine' : Missing, Named>;
