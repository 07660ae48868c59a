import { execFileSync } from 'node:child_process';

const program = `
import datetime, json, math, sys, yaml

def plain(value):
    if isinstance(value, dict):
        return {key if isinstance(key, str) else json.dumps(key): plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": json.dumps(value)}
    if isinstance(value, datetime.date) or (isinstance(value, int) and abs(value) >= 2**53):
        return str(value)
    return value

def load(text):
    try:
        return {"value": plain(yaml.load(text, getattr(yaml, sys.argv[1], yaml.SafeLoader)))}
    except (yaml.YAMLError, ValueError):
        return None

json.dump([load(text) for text in json.load(sys.stdin)], sys.stdout)
`;

/** What real PyYAML reads from each text, as `{ value }`, or null where it refuses. */
export function pyyaml(texts: string[], loader: 'SafeLoader' | 'CSafeLoader' = 'SafeLoader') {
  const options = { input: JSON.stringify(texts), encoding: 'utf8', maxBuffer: 2 ** 28 } as const;
  const output = execFileSync('python3', ['-c', program, loader], options);
  return JSON.parse(output, (_, value) => (value?.float ? Number(value.float) : value));
}
