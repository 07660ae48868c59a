import type { Deployment, EngineName, FrontendName } from '../schema/deployment.js';

/**
 * srt-slurm's frontend types, each with the frontend that it is here and its name in 1.x, where those have it.
 * The lack of a frontend is named after the engine.
 */
export const frontendTypes = new Map<string, { readonly kind?: FrontendName; readonly legacy?: string }>([
  ['dynamo', { kind: 'dynamo', legacy: 'dynamo' }],
  ['sglang', { kind: 'none' }],
  ['sglang-router', { kind: 'sglang-router', legacy: 'sglang' }],
  ['vllm', { kind: 'none', legacy: 'vllm' }],
  ['vllm-router', { kind: 'vllm-router' }],
  ['trtllm_serve', { kind: 'trtllm-serve', legacy: 'trtllm_serve' }],
  ['atomesh', { kind: 'atomesh' }],
  ...['smg', 'llm-d', 'tilert-router', 'none'].map((type) => [type, {}] as const),
]);

/** The engines whose own server has a type that is not their name. */
const ownServers: Partial<Record<EngineName, string>> = { trtllm: 'trtllm_serve' };

export function srtFrontendType({ engine, frontend: { kind } }: Deployment): string {
  if (kind === 'none') return ownServers[engine] ?? engine;
  return [...frontendTypes].find(([, type]) => type.kind === kind)?.[0] ?? kind;
}
