/** Dynamo in a recipe. Its settings have a block of their own, whichever frontend the recipe names. */
import { unlessEmpty } from '../../data.js';
import type { Demands, Limit } from '../../engines/engine.js';
import { objectOf } from '../../flags/flag-set.js';
import type { FrontendSettings } from '../../schema/deployment.js';
import { declaresNats } from './release.js';

/** The key of those settings, in a recipe and in `.frontend()`. */
export const dynamoKey = 'dynamo';
export const dynamoRepository = 'https://github.com/ai-dynamo/dynamo.git';

export function dynamoBlock({ dynamo = {} }: FrontendSettings): object | undefined {
  const { install, version, wheel, commit, repository = dynamoRepository, requestPlane, eventPlane } = dynamo;
  const git = commit && repository;
  const source = unlessEmpty({ pypi: version, wheel, git, rev: commit });
  return unlessEmpty({ install, source, request_plane: requestPlane, event_plane: eventPlane });
}

/** Dynamo implies etcd, and NATS where a plane names it. */
export function infraServices({ dynamo = {} }: FrontendSettings): object[] {
  const { dedicatedInfra, natsMaxPayloadMb } = dynamo;
  if (!declaresNats(dynamo)) return [];
  const placement = { node: dedicatedInfra ? 'dedicated' : 'infra' };
  return [
    { name: 'etcd', type: 'etcd', placement },
    { name: 'nats', type: 'nats', placement, options: unlessEmpty({ max_payload_mb: natsMaxPayloadMb }) },
  ];
}

export const dedicatesInfra = ({ dynamo }: FrontendSettings): boolean => dynamo?.dedicatedInfra === true;

export const demands: Demands = {
  "takes one of Dynamo's version, wheel, commit and top_of_tree": ({ deployment, srt }) => {
    const { version, wheel, commit } = deployment.frontend.dynamo ?? {};
    return [version, wheel, commit, objectOf(srt.dynamo).top_of_tree].filter(Boolean).length > 1;
  },
  "needs a fixed commit of Dynamo, not a branch's name": ({ deployment }) =>
    /^(main|master|HEAD)$/.test(deployment.frontend.dynamo?.commit ?? ''),
};

export const limit: Limit = ({ deployment: { roles, frontend } }) =>
  roles.some((role) => role.extraArgs?.length)
    ? 'srtctl drops extraArgs under Dynamo.'
    : frontend.image && "srtctl runs Dynamo's frontend only in the workers' image.";
