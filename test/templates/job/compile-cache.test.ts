import { mkdirSync, readdirSync, readFileSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { hasTool } from '../../support/requirements.js';
import { sandbox } from '../../support/sandbox.js';
import { hasPython, python, runtime } from './python.js';

/** `job(name)` restores a copy of its own, and `write` compiles into one. The program prints JSON. */
async function inPython(cwd: string, program: string) {
  const preamble = `
import json, os
from pathlib import Path
os.environ["SLURMD_NODENAME"] = "node1"
from compile_cache import ask, keeper, working_copy
from compile_cache.store import Store
working_copy.QUIET_SECONDS = 0
def job(name):
    folder = Path(name).resolve()
    copy = working_copy.WorkingCopy(folder, Store(Path("store"), str(folder)), ["A/build"])
    copy.cause = copy.restore()
    return copy
def write(copy, *names, content=b"code"):
    for name in names:
        (copy.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (copy.folder / name).write_bytes(content)
def keeper_of(copy):
    os.environ["COMPILE_KEEPERS"] = f"agg/node1/{keeper.serve(copy, '127.0.0.1')}"
    return ask.keepers()[0]
def show(*values):
    print(json.dumps(values))
`;
  const { stdout, stderr } = await python(['-c', preamble + program], { cwd });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

describe.runIf(hasPython)('a compile cache', () => {
  test('merges what jobs add, keeps times and modes, and moves an index to the folder that it is in', async () => {
    const folder = sandbox();
    const [names, index, time, mode] = await inPython(
      folder,
      `a, b = job("a"), job("b")
write(a, "k/both.so", "a.so", "k/lock", "k/x.lock", "jit.log", "tmp.pid_1/half.so", "A/build/header.h")
write(a, "group.json", content=bytes(a.folder / "a.so"))
write(b, "k/both.so", "b.so")
os.utime(a.folder / "a.so", ns=(1, 1234567891234567891))
os.chmod(a.folder / "a.so", 0o755)
a.publish(), b.publish(), b.publish()
c = job("c")
facts = os.stat("c/a.so")
show([a.store.names_in(each) for each in a.store.archives()], Path("c/group.json").read_text(), str(facts.st_mtime_ns), facts.st_mode & 0o777)`,
    );
    expect(names).toEqual([['a.so', 'group.json', 'k/both.so'], ['b.so']]);
    expect([index, time, mode]).toEqual([join(folder, 'c/a.so'), '1234567891234567891', 0o755]);
  });

  test('takes only new content for compiling', async () => {
    const [compiled] = await inPython(
      sandbox(),
      `a = job("a")
write(a, "touched.so", "same.so", "rebuilt.so")
a.publish()
b = job("b")
os.utime("b/touched.so")
write(b, "same.so", "new.so", "nv/index", ".ninja_log", "usage_stats.json")
write(b, "rebuilt.so", content=b"other")
os.symlink("/", "b/prebuilt")
show(sorted(b.scan()))`,
    );
    expect(compiled).toEqual(['new.so', 'rebuilt.so']);
  });

  test('folds many archives into one, and removes what a killed job left', async () => {
    const folder = sandbox({ 'store/old.part': '', 'store/current.part': '' });
    utimesSync(join(folder, 'store/old.part'), 1, 1);
    const [count] = await inPython(
      folder,
      `for number in range(33):
    copy = job(f"job{number}")
    write(copy, f"{number}.so")
    copy.publish()
show(len(job("last").versions))`,
    );
    expect(count).toBe(33);
    expect(readdirSync(join(folder, 'store')).sort()).toEqual([expect.stringMatching(/\.zip$/), 'current.part']);
  });

  test('leaves nothing half-made in a folder that has no room, and adds it once there is', async () => {
    const shown = await inPython(
      sandbox(),
      `import contextlib, resource
a = job("a")
write(a, "big.so", content=bytes(100_000))
soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, hard))
with contextlib.suppress(OSError):
    a.publish()
left = os.listdir("store")
resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
a.publish()
show(left, list(job("b").versions))`,
    );
    expect(shown).toEqual([[], ['big.so']]);
  });

  test('starts cold and afresh once an archive is damaged', async () => {
    const folder = sandbox();
    await inPython(folder, 'a = job("a")\nfor name in "xy":\n    write(a, name)\n    a.publish()\nshow()');
    truncateSync(join(folder, 'store', readdirSync(join(folder, 'store')).sort()[0]!), 40);
    const shown = await inPython(folder, 'b = job("b")\nshow(b.cause, os.listdir("b"), os.listdir("store"))');
    expect(shown).toEqual([expect.stringContaining('is damaged'), [], []]);
  });

  test('gets nothing from a job whose start has been deleted, though it does from one whose start was folded', async () => {
    const shown = await inPython(
      sandbox(),
      `import shutil
a = job("a")
write(a, "base.so")
a.publish()
b, c, d = job("b"), job("c"), job("d")
for copy in b, c, d:
    write(copy, f"{copy.folder.name}.so")
working_copy.MAX_ARCHIVES = 1
b.publish(), c.publish()
folded = sorted(job("e").versions)
shutil.rmtree("store")
d.publish()
show(folded, list(job("f").versions))`,
    );
    expect(shown).toEqual([['b.so', 'base.so', 'c.so'], []]);
  });

  test('is emptied once it would take too long to unpack', async () => {
    const shown = await inPython(
      sandbox(),
      `working_copy.MAX_BYTES = 100
a = job("a")
for content in b"a", b"b":
    write(a, "rewritten.so", content=content * 60)
    a.publish()
b = job("b")
write(b, "more.so", content=bytes(60))
b.publish()
show(b.cause, job("c").cause, os.listdir("c"), os.listdir("store"))`,
    );
    expect(shown).toEqual(['', expect.stringContaining('has been emptied'), [], []]);
  });

  test("counts a file from a point's last moment, though the answer about it is slow to arrive", async () => {
    const shown = await inPython(
      sandbox(),
      `import time
a = job("a")
own = keeper_of(a)
start = time.time() - 1
write(a, "late.so")
end = time.time()
respond = ask.HTTPConnection.getresponse
ask.HTTPConnection.getresponse = lambda connection: time.sleep(0.2) or respond(connection)
show(own.written_between(start, end), own.written_between(start - 600, end - 600))`,
    );
    expect(shown).toEqual([['late.so'], []]);
  });

  test("is neither listed nor published for a request that is not its job's", async () => {
    const shown = await inPython(
      sandbox(),
      `import contextlib
a = job("a")
write(a, "unproven.so")
own = keeper_of(a)
stray, answers = own._replace(token=""), []
for method in "GET", "POST":
    with contextlib.suppress(OSError):
        answers.append(stray.ask(method))
show(answers, a.store.archives() == [], own.publish())`,
    );
    expect(shown).toEqual([[], true, { compiled: 1 }]);
  });

  test.runIf(hasTool('GNU cp', 'cp --version'))(
    "shows a package's prebuilt modules, and spares a set variable",
    async () => {
      const folder = sandbox({ 'kit/__init__.py': '', 'kit/jit/module.so': 'prebuilt', 'kit/jit/core.py': '' });
      mkdirSync(join(folder, 'copy'));
      writeFileSync(join(folder, 'show.sh'), 'echo "$A $B"');
      const args = [join(runtime, 'compile_cache/use.sh'), 'copy', 'A:kit/jit: B::', 'bash', 'show.sh'];
      const { stdout } = await execa('bash', args, { cwd: folder, env: { B: 'mine', PYTHONPATH: folder } });
      expect(stdout.split('\n')).toEqual([expect.stringMatching(/already set.*: B$/), `${folder}/copy/A mine`]);
      expect(readdirSync(join(folder, 'copy/A'))).toEqual(['module.so']);
      expect(readFileSync(join(folder, 'copy/A/module.so'), 'utf8')).toBe('prebuilt');
    },
  );
});
