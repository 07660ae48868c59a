import type { Topic } from '../explanation.js';
import { sglangTopic } from './sglang/explanations.js';
import { vllmTopic } from './vllm/explanations.js';

/** The codes that only one engine draws. They are not a trait, so that only `explain` loads them. */
export const engineTopics: readonly Topic[] = [sglangTopic, vllmTopic];
