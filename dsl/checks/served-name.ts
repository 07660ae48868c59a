import type { Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { error, type Finding, type Report, warning } from '../finding.js';
import { objectOf } from '../flags/flag-set.js';
import { wrapperOf } from '../frontends/index.js';
import type { Stage } from '../schema/stage.js';

/** The name that a client asks for, where it comes from, and how sure that is. */
type Request = readonly [name: string, source: string, report: Report];

const loadGenerators = /\b(aiperf|genai-perf|bench serve|bench_serving|benchmark_serving)\b/;

function requestOf(stage: Extract<Stage, { kind: 'custom' }>, subject: Subject): Request | undefined {
  const { command = '', scenario, fields, type } = stage;
  const env = { ...subject.deployment.env, ...subject.client.env, ...objectOf(fields.env) };
  const variable = (name: string, report: Report): Request | undefined =>
    env[name] ? [String(env[name]), name, report] : undefined;
  const named = variable('SERVED_MODEL_NAME', error);
  // srt-slurm's own clients are given the served name.
  if (named || type !== 'custom') return named;

  const option = /--served-model-name[= ]+(\S+)/.exec(command) ?? /--model(?:-names)?[= ]+(\S+)/.exec(command);
  const word = option?.[1]?.replace(/["']/g, '');
  if (word) {
    const name = /^\$\{?(\w+)\}?$/.exec(word)?.[1];
    // Another program may mean its tokenizer by it.
    const report = loadGenerators.test(command) ? error : warning;
    return name ? variable(name, report) : /^[\w./-]+$/.test(word) ? [word, 'command', report] : undefined;
  }
  // InferenceX's replay falls back on MODEL, which its workflow sets to the Hub id.
  if (scenario !== 'agentic-coding' && !command.includes('agentic_srt.sh')) return variable('MODEL', warning);
  return variable('MODEL', error) ?? [subject.model.id, 'MODEL', warning];
}

/** The built-in clients ask the server for its name, and some engines answer to any. */
export function* servedName(subject: Subject): Iterable<Finding> {
  const { deployment, stages, servers } = subject;
  const stage = stages.find((each) => each.kind === 'custom');
  if (!stage || !(wrapperOf(deployment) || engines[deployment.engine].checksModelName)) return;
  const names = servers.flatMap(({ flags, servedName }) => [flags.get('served-model-name') ?? servedName ?? []].flat());
  const [asked, source, report] = requestOf(stage, subject) ?? [];
  if (!report || names.length === 0 || names.includes(asked!)) return;
  yield report(
    'served-name',
    'client',
    `The client's ${source} names ${asked}, but the server is named ${String(names[0])}, so a request for that gets a 404.`,
    source === 'MODEL' ? "Use one name, or set the client's SERVED_MODEL_NAME." : 'Use one name.',
  );
}
