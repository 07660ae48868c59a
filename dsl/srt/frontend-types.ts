import type { Deployment } from '../schema/deployment.js';

/** srt-slurm names the lack of a frontend after the engine whose own server takes its place. */
export function srtFrontendType({ engine, frontend: { kind } }: Deployment): string {
  if (kind === 'trtllm-serve' || (kind === 'none' && engine === 'trtllm')) return 'trtllm_serve';
  return kind === 'none' ? engine : kind;
}
