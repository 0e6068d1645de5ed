"""Builds fftmod._core. The CPU kernel is one source file, compiled once per variant."""

import os
import re
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

KERNEL = "fftmod/cpu/kernel.c"
FLAGS = [
    "-std=c11",
    "-O2",
    "-g1",
    "-Wall",
    "-Wextra",
    "-ffp-contract=fast",
    "-fvisibility=hidden",
    "-pthread",
    "-D_GNU_SOURCE",
]
AVX2 = ["-mavx2", "-mfma"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512dq", "-mavx512vl"]


def builds_for_x86_64() -> bool:
    """Ask about the target and not this machine: on macOS it may be another one, or several."""
    chosen = os.environ.get("ARCHFLAGS") if sys.platform == "darwin" else None
    return bool(re.search("x86_64|amd64|universal", chosen or sysconfig.get_platform()))


def kernel_variants() -> dict[str, list[str]]:
    """Map the name of each build of the kernel to its flags; cpu/isa.c lists the same names."""
    widths: dict[str, tuple[int, list[str]]] = {"baseline": (16, [])}
    if builds_for_x86_64():
        # In a universal build, setuptools lets this replace the list of architectures.
        only = ["-arch", "x86_64"] if sys.platform == "darwin" else []
        widths |= {"avx2": (32, AVX2 + only), "avx512": (64, AVX512 + only)}
    variants = {"scalar_long_double": ["-DREAL=long double", "-DLANES=1"]}
    for isa, (vector_bytes, flags) in widths.items():
        for real, size in (("float", 4), ("double", 8)):
            variants[f"{isa}_{real}"] = [
                f"-DREAL={real}",
                f"-DLANES={vector_bytes // size}",
                *flags,
            ]
    return {name: [f"-DKERNEL_NAME=kernel_{name}", *flags] for name, flags in variants.items()}


class BuildVariants(build_ext):
    """Compiles each object with its own flags, on all cores."""

    def build_extension(self, ext: Extension) -> None:
        jobs: list[tuple[str, str, list[str]]]
        jobs = [(str(source), "", []) for source in ext.sources if source != KERNEL]
        if KERNEL in ext.sources:
            jobs[:0] = [(KERNEL, *variant) for variant in kernel_variants().items()]

        def compile_one(job: tuple[str, str, list[str]]) -> str:
            source, folder, flags = job
            return self.compiler.compile(
                [source],
                output_dir=os.path.join(self.build_temp, folder),
                include_dirs=ext.include_dirs,
                extra_postargs=FLAGS + flags,
            )[0]

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_one, jobs))
        self.compiler.link_shared_object(
            objects,
            self.get_ext_fullpath(ext.name),
            libraries=ext.libraries,
            extra_postargs=["-pthread"],
        )


if __name__ == "__main__":
    core = Extension(
        "fftmod._core",
        sources=sorted(path.as_posix() for path in Path("fftmod").rglob("*.c")),
        include_dirs=["fftmod", numpy.get_include()],
        libraries=["m", "dl"],
    )
    setup(ext_modules=[core], cmdclass={"build_ext": BuildVariants})
