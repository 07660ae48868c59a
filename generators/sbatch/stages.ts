import { clientSteps } from '../../dsl/clients/index.js';
import type { Launch, TextEnv } from '../../dsl/launch/launch.js';
import { toolOf } from '../../dsl/preparation/needs.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { clientVariables } from './client-variables.js';
import { packagesFolder } from './packages.js';
import { call, words } from './shell.js';
import { requireStepFits } from './step-size.js';

/** `adapt` changes the variables of stages whose servers were started for something else. */
export function stageLines(
  allocation: Allocation,
  client: Launch['client'],
  adapt = (variables: TextEnv): TextEnv => variables,
): string[] {
  const steps = clientSteps(allocation);
  if (steps.length === 0) return [];
  // Steps agree on every variable that they share, so one list serves them all. As in a recipe, the user's own win.
  const variables = {
    ...adapt(Object.assign({}, client.env, ...steps.map(({ env }) => env))),
    ...allocation.client.env,
  };
  for (const { name, command } of steps) requireStepFits(name, [variables], command);
  const env = clientVariables(allocation, variables);
  const stages = steps.map(({ name, command }) =>
    call([words('stage', name, '--node', client.node), ...env.use].join(' '), words(...command)),
  );
  const tools = [...new Set(allocation.stages.flatMap((stage) => toolOf(stage) ?? []))];
  const found = tools.map((tool) => words('find_tool', tool, '--cache', packagesFolder(allocation)));
  return [...env.definition, ...found, ...stages];
}
