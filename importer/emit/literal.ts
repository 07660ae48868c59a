// Values as TypeScript source. Prettier lays them out afterwards.
import { isObject } from '../../dsl/data.js';
import { limits } from '../../dsl/limits.js';

export function keyCode(key: string): string {
  if (key === '__proto__') return `[${JSON.stringify(key)}]`;
  return /^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key);
}

/** A run shorter than this reads better as its numbers. */
const shortestRun = 5;

/** The longest `range()` or `doubling()` that a list of whole numbers has from `start` on. */
function runAt(numbers: readonly number[], start: number): { length: number; code: string } {
  const [first = 0, second = 0] = numbers.slice(start, start + 2);
  const step = second - first;
  const lengthOf = (expected: (index: number) => number): number => {
    let length = 0;
    while (first > 0 && length < limits.rangeLength && numbers[start + length] === expected(length)) length++;
    return length;
  };
  const doubled = lengthOf((index) => first * 2 ** index);
  const stepped = step > 0 ? lengthOf((index) => first + step * index) : 0;
  const length = Math.max(doubled, stepped);
  const bounds = `${first}, ${numbers[start + length - 1]}`;
  return {
    length,
    code: doubled > stepped ? `doubling(${bounds})` : `range(${bounds}${step === 1 ? '' : `, ${step}`})`,
  };
}

function numbersCode(numbers: readonly number[]): string {
  const parts: string[] = [];
  for (let index = 0; index < numbers.length;) {
    const { length, code } = runAt(numbers, index);
    const isRun = length >= shortestRun;
    if (isRun && length === numbers.length) return code;
    parts.push(isRun ? `...${code}` : String(numbers[index]));
    index += isRun ? length : 1;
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
