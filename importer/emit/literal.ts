// Values as TypeScript source. Prettier lays them out afterwards.
import { isObject } from '../../dsl/data.js';
import { limits } from '../../dsl/limits.js';

export function keyCode(key: string): string {
  if (key === '__proto__') return `[${JSON.stringify(key)}]`;
  return /^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key);
}

/** A run shorter than this reads better as its numbers. */
const shortestRun = 5;

/** The longest `range()` or `doubling()` that starts a list of whole numbers. */
function leadingRun(numbers: readonly number[]): { length: number; code: string } {
  const [first = 0, second = 0] = numbers;
  const step = second - first;
  const lengthOf = (at: (index: number) => number): number => {
    const end = numbers.findIndex((number, index) => number !== at(index));
    return end < 0 ? numbers.length : end;
  };
  const doubled = first > 0 ? lengthOf((index) => first * 2 ** index) : 0;
  const stepped = first > 0 && step > 0 ? lengthOf((index) => first + step * index) : 0;
  if (doubled > stepped) return { length: doubled, code: `doubling(${first}, ${numbers[doubled - 1]})` };
  return { length: stepped, code: `range(${first}, ${numbers[stepped - 1]}${step === 1 ? '' : `, ${step}`})` };
}

function numbersCode(numbers: readonly number[]): string {
  const parts: string[] = [];
  for (let index = 0; index < numbers.length;) {
    const run = leadingRun(numbers.slice(index, index + limits.rangeLength));
    if (run.length >= shortestRun && run.length === numbers.length) return run.code;
    parts.push(run.length >= shortestRun ? `...${run.code}` : String(numbers[index]));
    index += run.length >= shortestRun ? run.length : 1;
  }
  return `[${parts.join(', ')}]`;
}

/** The source of a JSON value. A key whose value is undefined is left out. */
export function literal(value: unknown): string {
  if (Array.isArray(value)) {
    return value.every(Number.isSafeInteger) ? numbersCode(value as number[]) : `[${value.map(literal).join(', ')}]`;
  }
  if (!isObject(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const entries = Object.entries(value).filter(([, child]) => child !== undefined);
  return `{ ${entries.map(([key, child]) => `${keyCode(key)}: ${literal(child)}`).join(', ')} }`;
}

/** A YAML comment as line comments. None may read as a directive to the compiler, such as @ts-expect-error. */
export function commentCode(comment: string): string {
  const lines = comment.split(/[\n\r\u2028\u2029]/).map((line) => line.replace(/^[ \t#]?\s*@(?=ts-)|^ /, '').trimEnd());
  return lines.map((line) => `// ${line.replace(/\p{Cc}/gu, ' ')}\n`).join('');
}
