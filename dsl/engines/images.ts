import type { Gpu } from '../schema/cluster.js';
import type { EngineName } from '../schema/deployment.js';

export interface MakersImage {
  readonly engine: EngineName;
  /** Undefined where only a word in the tag tells. */
  readonly vendor?: Gpu['vendor'];
}

/** The repositories of the engines' makers, and of NVIDIA and AMD. The first that matches counts. */
const repositories: readonly (readonly [RegExp, EngineName, Gpu['vendor']?])[] = [
  [/^vllm\/vllm-openai(:|$)/, 'vllm', 'nvidia'],
  [/^(vllm\/vllm-openai-rocm|rocm\/vllm(-dev)?)(:|$)/, 'vllm', 'amd'],
  // Every other platform's build has a word for it in the tag.
  [/^lmsysorg\/sglang(:(latest|dev|v[\d.]+(post\d+|rc\d+)?)(-runtime)?)$/, 'sglang', 'nvidia'],
  [/^lmsysorg\/sglang(:|$)/, 'sglang'],
  [/^(lmsysorg\/sglang-rocm|rocm\/sgl-dev)(:|$)/, 'sglang', 'amd'],
  [/^rocm\/atom(-dev)?(:|$)/, 'atom', 'amd'],
  [/^nvcr\.io\/nvidia\/(ai-dynamo\/vllm-runtime|vllm)(:|$)/, 'vllm', 'nvidia'],
  [/^nvcr\.io\/nvidia\/(ai-dynamo\/sglang-runtime|sglang)(:|$)/, 'sglang', 'nvidia'],
  [/^nvcr\.io\/nvidia\/(ai-dynamo\/tensorrtllm-runtime|tensorrt-llm\/release)(:|$)/, 'trtllm', 'nvidia'],
  [/^ghcr\.io\/ggml-org\/llama\.cpp(:|$)/, 'llamacpp'],
];

/** What an image holds, if it comes from one of those. Any other name tells nothing for certain. */
export function makersImage(image: string): MakersImage | undefined {
  const reference = image.replace('#', '/').replace(/^(docker:\/\/)?((registry-1\.|index\.)?docker\.io\/)?|@.*$/g, '');
  const [, engine, vendor] = repositories.find(([pattern]) => pattern.test(reference)) ?? [];
  return engine && { engine, vendor };
}
