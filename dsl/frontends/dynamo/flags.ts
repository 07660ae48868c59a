/** What Dynamo's frontend and workers take as flags. */
import type { Subject } from '../../engines/engine.js';
import { isCatalogued } from '../../flags/catalogue.js';
import { FlagSet } from '../../flags/flag-set.js';
import { overallTable, releasesAround, releaseTable } from '../../flags/history.js';
import { type KnownParser, parserOf } from '../../flags/parsers.js';
import { withAliasResolved } from '../../launch/paths.js';
import type { Role } from '../../schema/deployment.js';
import { dynamoRelease, isChosenRaw } from './release.js';

/** The release that runs in an image: the one installed there, or else that of Dynamo's own image. Empty if unknown. */
function releaseIn(subject: Subject, image = ''): string {
  const { dynamo } = subject.deployment.frontend;
  if (isChosenRaw(subject.srt)) return '';
  if (dynamo?.install !== false) return dynamoRelease(dynamo) ?? '';
  return /ai-dynamo\/\w+-runtime:(\d+\.\d+\.\d+.*)/.exec(withAliasResolved(subject, image))?.[1] ?? '';
}

export function takesFlags(subject: Subject, { image }: Role): (spelling: string) => boolean {
  const { engine } = subject.deployment;
  if (!isCatalogued(engine)) return () => false;
  const name = `dynamo-${engine}` as const;
  const releases = releasesAround(name, releaseIn(subject, image));
  const tables = releases.length > 0 ? releases.map((release) => releaseTable(name, release)) : [overallTable(name)];
  return (spelling) => tables.some((table) => table.exact(spelling.replace(/^no-/, '')) ?? table.exact(spelling));
}

export function frontendParser(subject: Subject): KnownParser {
  const { frontend, roles, env } = subject.deployment;
  const known = parserOf('dynamo-frontend', releaseIn(subject, frontend.image ?? roles[0]?.image));
  const flags = new FlagSet(frontend.flags);
  const processor =
    flags.text('dyn-chat-processor') ?? flags.text('chat-processor') ?? { ...env, ...frontend.env }.DYN_CHAT_PROCESSOR;
  if ((processor ?? 'dynamo') === 'dynamo') return known;
  // An engine's chat processor is handed the flags that are left.
  return { ...known, flag: (spelling) => [known.flag(spelling)].flat().filter((each) => typeof each !== 'string') };
}
