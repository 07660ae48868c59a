import type { Topic } from '../explanation.js';
import { dynamoTopic } from './dynamo/explanations.js';

/** The codes that only one frontend draws. */
export const frontendTopics: readonly Topic[] = [dynamoTopic];
