import { leavesOf } from './json.js';
import { plainScalar } from './yaml/scalar.js';
import type { Fields } from './fields.js';

const typedFields = [
  /^resources\.(?!gpu_type)\w+$/,
  /^roles\.\w+\.(nodes|workers|gpus)$/,
  /^(health_check|infra)\.\w+$/,
  /^benchmark\.(isl|osl|random_range_ratio|num_\w+|use_chat_template)$/,
  /^frontend\.(enable_multiple_frontends|num_additional_frontends|nginx_session_affinity)$/,
  /^dynamo\.install$/,
];

/** srtctl takes "8" for a number and "true" for a switch, and a sweep fills in nothing but text. */
export function unquoteTypedFields(fields: Fields): void {
  for (const [path, value] of leavesOf(fields.rest)) {
    const field = path.join('.');
    if (typeof value !== 'string' || !typedFields.some((pattern) => pattern.test(field))) continue;
    fields.set(field, /^\d+$/.test(value) ? Number(value) : (plainScalar(value) ?? value));
  }
}
