"""Cross-compiles fftmod._core from the list in compilation.py, with the Clang inside Zig.

An object is kept in the cache under a hash of its command and of every file of ours that it
includes. Only the binding sees Python's headers, so all Pythons share the other objects.
"""

import hashlib
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import compilation
from compilation import ROOT
from wheels.targets import CACHE, Python, Target, locked

ZIG = distribution("ziglang")
ZIG_CACHE = dict.fromkeys(["ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"], str(CACHE / "zig"))
FLAGS = [f"-I{compilation.INCLUDE}", "-Werror", "-fPIC", "-fomit-frame-pointer", "-g0"]


def run_compiler(target: Target, arguments: list[str]) -> None:
    zig = [str(ZIG.locate_file("ziglang/zig")), "cc", "-target", target.triple]
    if subprocess.run([*zig, *arguments], cwd=ROOT, env=os.environ | ZIG_CACHE).returncode != 0:
        raise SystemExit(f"the build for {target.triple} failed")


@cache
def files_read_for(source: str) -> frozenset[str]:
    """Find a source and the files of ours that it includes, whatever the conditions."""
    names = re.findall(r'^#include "(.+)"', (ROOT / source).read_text("utf-8"), re.MULTILINE)
    return frozenset({source}).union(*(files_read_for(f"{compilation.INCLUDE}/{n}") for n in names))


def object_for(target: Target, source: str, flags: list[str]) -> Path:
    digest = hashlib.sha256(repr((ZIG.version, source, flags)).encode())
    for name in sorted(files_read_for(source)):
        digest.update((ROOT / name).read_bytes())
    path = CACHE / "objects" / target.triple / f"{Path(source).stem}-{digest.hexdigest()[:24]}.o"
    with locked(path):
        if not path.exists():
            unfinished = path.with_suffix(".unfinished.o")
            run_compiler(target, [*flags, "-c", source, "-o", str(unfinished)])
            unfinished.rename(path)
    return path


def binding_flags(python: Python) -> list[str]:
    flags = [word for folder in python.include_dirs for word in ("-isystem", str(folder))]
    if python.free_threaded and python.target.system == "windows":
        flags.append("-DPy_GIL_DISABLED=1")  # there, one pyconfig.h serves both kinds of Python
    return flags


def link_flags(python: Python) -> list[str]:
    if python.target.system == "windows":
        return [f"-L{python.prefix / 'libs'}", f"-lpython{python.abi.removeprefix('cp')}"]
    if python.target.system == "macos":
        return ["-undefined", "dynamic_lookup", "-install_name", "@rpath/_core.so"]
    return ["-pthread"]


def build_extension(python: Python, output: Path) -> None:
    target = python.target
    variants = compilation.kernel_variants(target.triple).values()
    jobs = [(source, []) for source in compilation.engine_sources(target.triple)]
    jobs += [(source, binding_flags(python)) for source in compilation.binding_sources()]
    jobs += [(source, flags) for source in compilation.kernel_sources() for flags in variants]
    common = [*compilation.product_flags(target.triple), *FLAGS]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(lambda job: object_for(target, job[0], common + job[1]), jobs))
    libraries = [
        *link_flags(python),
        *(f"-l{name}" for name in compilation.libraries(target.triple)),
    ]
    run_compiler(target, ["-shared", "-O2", "-s", *map(str, objects), *libraries, f"-o{output}"])
