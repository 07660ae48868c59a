"""Stands in for Dynamo's two packages where they would be downloaded or compiled. Each holds one module, which has its
version, so the rest of the `dynamo` namespace is the real one that the tools have.

`dynamo_packages.py FOLDER VERSION...` writes a package index. In a git repository, this file is a build backend.
"""

import os
import sys
import time
import zipfile
from pathlib import Path

MODULES = {"ai_dynamo": "stand_in", "ai_dynamo_runtime": "runtime_stand_in"}


def write_wheel(folder, name, version):
    info = f"{name}-{version}.dist-info"
    needs = f"Requires-Dist: ai-dynamo-runtime=={version}\n" if name == "ai_dynamo" else ""
    files = {
        f"dynamo/{MODULES[name]}.py": f"VERSION = {version!r}\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    path = Path(folder, f"{name}-{version}-py3-none-any.whl")
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as wheel:
        for file, text in files.items():
            wheel.writestr(file, text)
    return path.name


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    time.sleep(float(os.environ.get("STAND_IN_BUILD_SECONDS", "0")))
    return write_wheel(wheel_directory, *Path("package").read_text().split())


if __name__ == "__main__":
    for package in MODULES:
        for each in sys.argv[2:]:
            write_wheel(Path(sys.argv[1], package.replace("_", "-")), package, each)
    for listed in Path(sys.argv[1]).glob("*"):
        links = [f'<a href="{file.name}">{file.name}</a>\n' for file in listed.glob("*.whl")]
        (listed / "index.html").write_text("".join(links))
