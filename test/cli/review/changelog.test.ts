import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { changelog } from '../../../cli/review/changelog.js';
import { withEntry } from '../../../cli/review/changelog-file.js';
import { hasTool } from '../../support/requirements.js';
import { captureConsole, repositoryWith, sweepOn, twoKeys } from './repository.js';

const name = 'perf-changelog.yaml';
const entry = (key: string, more = '') =>
  `- config-keys:\n    - "${key}"\n  description:\n    - Über\n  pr-link: XXX\n${more}`;
const history = `# History\n${entry('a')}`;

async function setUp(files: Record<string, string> = { [name]: history }) {
  const project = await repositoryWith({ ...twoKeys(".image('i:1')"), ...files });
  const options = { ...project.folders, file: join(project.folder, name), base: 'HEAD', prLink: 'XXX' };
  captureConsole();
  return {
    ...project,
    append: (more = {}) => changelog({ ...options, ...more }),
    check: () => changelog({ ...options, check: true }),
  };
}

describe.runIf(hasTool('git'))('changelog', () => {
  it('appends one entry, for exactly the keys that changed', async () => {
    const { write, read, append, check } = await setUp();
    await check();
    write(twoKeys(".image('i:2')"));
    await expect(check()).rejects.toThrow('No new entry covers the changes to a.');
    expect(read(name)).toBe(history);
    await append();
    await append();
    await check();
    expect(read(name)).toBe(
      `${history}\n- config-keys:\n    - a\n  description:\n    - "Change {prefill,decode}.image: i:1 -> i:2"\n  pr-link: XXX\n`,
    );

    write(twoKeys(".image('i:2')", '.context(9999)'));
    await append({ description: ['a: "b"\n\t# c'], prLink: 'https://example.com/pull/7' });
    expect(parse(read(name)).slice(2)).toEqual([
      { 'config-keys': ['b'], description: ['a: "b"\n\t# c'], 'pr-link': 'https://example.com/pull/7' },
    ]);
  });

  it('names both images when the topology changes with them', async () => {
    const { write, read, append } = await setUp(sweepOn('v1', 'tp8'));
    write(sweepOn('v2', 'tp8.workers(2)'));
    await append();
    expect(parse(read(name))[0].description).toEqual([
      'Change the images of dsr1-fp8-h200-sglang: i:v1 -> i:v2',
      'Add dsr1-fp8-h200-sglang-2xtp8-64x64',
      'Remove dsr1-fp8-h200-sglang-tp8-64x64',
    ]);
  });

  it('names the image of a new config key', async () => {
    const { write, read, append } = await setUp(sweepOn('v1', 'tp8'));
    write(sweepOn('v2', 'tp8', '.disagg({ prefill: tp8, decode: tp8 })'));
    await append();
    expect(parse(read(name))[0].description).toContain('Change the images of dsr1-fp8-h200-sglang-disagg: adds i:v2');
  });

  it('names an image however many other changes there are', async () => {
    const { write, read, append } = await setUp(sweepOn('v1', 'tp8'));
    const flags = Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`flag-${index}`, 1]));
    write(sweepOn('v1', 'tp8', `.flags(${JSON.stringify(flags)}).client({ image: 'client:1' })`));
    await append();
    expect(parse(read(name))[0].description[0]).toBe('Change the images of dsr1-fp8-h200-sglang: adds client:1');
  });

  it('starts the file at the first change, and not before', async () => {
    const { write, read, append, folder } = await setUp({});
    await append();
    expect(existsSync(join(folder, name))).toBe(false);
    write(twoKeys());
    await append();
    expect(read(name)).toMatch(/^- config-keys:\n {4}- a\n/);
  });

  it('accepts only a new entry that sweeps the change', async () => {
    const { write, check } = await setUp();
    write(twoKeys());
    const verdict = (text: string) => {
      write({ [name]: `${history}\n${text}` });
      return check().then(
        () => 'ok',
        (error) => error.code,
      );
    };
    expect(await verdict(entry('*'))).toBe('ok');
    expect(await verdict(entry('a', '  scenario-type: [fixed-seq-len]\n'))).toBe('ok');
    expect(await verdict(entry('.'))).toBe('changelog-missing');
    expect(await verdict(entry('a', '  scenario-type: [agentic-coding]\n'))).toBe('changelog-missing');
    expect(await verdict(entry('a', '  evals-only: true\n'))).toBe('changelog-missing');
    expect(await verdict('- config-keys: [a]\n')).toBe('invalid-value');
  });

  it('refuses edited history, but lets a link be mended by itself', async () => {
    const { write, check, append } = await setUp();
    write({ [name]: history.replace('Über', 'Uber') });
    await expect(check()).rejects.toMatchObject({ code: 'changelog-edited', place: { line: 5 } });
    await expect(append()).rejects.toMatchObject({ code: 'changelog-edited' });
    write({ [name]: `${history}  # Later.\n  evals-only: true\n` });
    await expect(check()).rejects.toMatchObject({ code: 'changelog-edited', place: { line: 7 } });
    write({ [name]: '' });
    await expect(check()).rejects.toMatchObject({ code: 'changelog-edited' });
    const mended = history.replace('XXX', 'https://example.com/pull/1');
    write({ [name]: mended });
    await check();
    write({ [name]: `${mended}\n${entry('b')}` });
    await expect(check()).rejects.toMatchObject({ code: 'changelog-edited' });
  });
});

describe('an appended entry', () => {
  const added = { 'config-keys': ['b'], description: ['d'], 'pr-link': 'XXX' };
  it.each([
    ['no final newline', history.trimEnd()],
    ['an empty last line', `${history}\n`],
    ['a byte-order mark and CRLF', `\uFEFF${history.replaceAll('\n', '\r\n')}`],
  ])('follows one empty line in a file with %s', (_, old) => {
    const text = withEntry(Buffer.from(old), name, added).toString();
    expect(text.startsWith(old)).toBe(true);
    expect(text).toMatch(old.includes('\r') ? /XXX\r\n\r\n- config-keys:\r\n/ : /XXX\n\n- config-keys:\n/);
    expect(parse(text)[1]).toEqual(added);
  });

  it.each(['[]\n', 'key: value\n'])('is refused after %j', (old) => {
    expect(() => withEntry(Buffer.from(old), name, added)).toThrow('Make it one list');
  });
});
