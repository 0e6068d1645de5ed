"""Build an sdist and wheels in dist/, and check what can be checked without running them."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from compilation import ROOT
from wheels.checks import faults
from wheels.extension import build_extension
from wheels.targets import TARGETS, VERSIONS, Python

DIST = ROOT / "dist"


def run_python(*arguments: str | Path) -> None:
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # or setuptools warns of it
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.DEVNULL, check=True)


def stage_shared_files(folder: Path) -> None:
    """Have setuptools write what is the same in every wheel: the modules and the metadata."""
    modules = ["build_py", f"--build-lib={folder}"]
    run_python("setup.py", "--quiet", *modules, "dist_info", f"--output-dir={folder}")


def build_wheel(python: Python, shared: Path, scratch: Path) -> Path:
    python.fetch()
    extension = scratch / f"_core{python.extension_suffix}"
    build_extension(python, extension)
    contents = shutil.copytree(shared, scratch / python.tag)
    shutil.copy(extension, contents / "fftmod")
    (metadata,) = contents.glob("*.dist-info")
    (metadata / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: fftmod\nRoot-Is-Purelib: false\nTag: {python.tag}\n"
    )
    run_python("-m", "wheel", "pack", contents, f"--dest-dir={DIST}")
    wheel = DIST / f"{metadata.stem}-{python.tag}.whl"
    if found := list(faults(python.target, wheel, extension)):
        wheel.unlink()
        raise SystemExit("\n".join(f"{wheel.name}: {fault}" for fault in found))
    return wheel


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m wheels", description=__doc__)
    everything = ["sdist", *TARGETS]
    parser.add_argument("--targets", nargs="+", choices=everything, default=everything)
    parser.add_argument("--pythons", nargs="+", choices=VERSIONS, default=["3.12"])
    options = parser.parse_args()
    DIST.mkdir(exist_ok=True)
    if "sdist" in options.targets:
        run_python("setup.py", "--quiet", "sdist", f"--dist-dir={DIST}")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        shared = scratch / "shared"
        stage_shared_files(shared)
        for target in (TARGETS[name] for name in options.targets if name != "sdist"):
            for version in options.pythons:
                wheel = build_wheel(Python(target, version), shared, scratch)
                print(f"{wheel.relative_to(ROOT)}: {wheel.stat().st_size / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
