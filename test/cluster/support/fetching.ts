import { standInFolder } from './stand-ins.js';

/** Python modules that the stand-in images get from a mount. Whatever they fetch, they list in /stand-ins/fetched. */
export const modules = {
  'modules/sglang/__init__.py': '',
  'modules/sglang/launch_server.py': `import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--page-size", type=int, choices=[1, 64])
known, _ = parser.parse_known_args()
parser.parse_args(["--page-size", str(known.page_size or 1)])
raise SystemExit("It went on to serve.")`,
  'modules/lm_eval/__init__.py': '',
  'modules/lm_eval/tasks.py': `class TaskManager:
    def load(self, task): print("task", task, file=open("/stand-ins/fetched", "a"))`,
  'modules/huggingface_hub.py': `import os, pathlib
def snapshot_download(model, ignore_patterns=()):
    print("hub", model, file=open("/stand-ins/fetched", "a"))
    folder = pathlib.Path(os.environ["HF_HUB_CACHE"], "models--" + model.replace("/", "--"))
    (folder / "snapshots/a").mkdir(parents=True)
    (folder / "refs").mkdir()
    (folder / "refs/main").write_text("a")
    for name in ["config.json", "tokenizer.json"] + ["pytorch_model.bin"] * ("*.bin" not in ignore_patterns):
        (folder / "snapshots/a" / name).write_text("stand-in")
    return folder / "snapshots/a"`,
};

/** The commands that make use of them. */
export const commands = {
  'job.hub': 'PYTHONPATH=$PYTHONPATH:/modules exec "$STAND_IN_PYTHON" -B -m job.hub "$@"',
  // The image lacks lm-eval, and only the environment that uv makes has it.
  'package_version.py': 'exit 1',
  'lm-eval': 'exit 1',
  uv: `[[ $1 == venv ]] || { echo "uv \${*: -3:1}" >>/stand-ins/fetched; exit; }
    mkdir -p "\${!#}/bin" && cd "\${!#}/bin" && ln -s python3 python
    printf '%s\\n' '#!/bin/bash' '[[ $1 != */package_version.py ]] || exec "$STAND_IN_PYTHON" "$@"' \\
      'exec ${standInFolder}/bin/python3 "$@"' >python3 && chmod +x python3`,
};
