"""Builds fftmod._core from the list in compilation.py."""

import os
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

sys.path.insert(0, str(Path(__file__).resolve().parent))  # a build front end leaves it out

import compilation


def target() -> str:
    """Name the platform to build for: on macOS it may be another than this one, or several."""
    chosen = os.environ.get("ARCHFLAGS") if sys.platform == "darwin" else None
    return f"macos {chosen}" if chosen else sysconfig.get_platform()


class BuildVariants(build_ext):
    """Compiles each object with its own flags, on all cores."""

    def build_extension(self, ext: Extension) -> None:
        variants = compilation.kernel_variants(target())
        kernel = compilation.kernel_sources()
        jobs = [(source, name, flags) for source in kernel for name, flags in variants.items()]
        jobs += [(str(source), "", []) for source in ext.sources if source not in kernel]

        def compile_one(job: tuple[str, str, list[str]]) -> str:
            source, folder, flags = job
            return self.compiler.compile(
                [source],
                output_dir=os.path.join(self.build_temp, folder),
                include_dirs=ext.include_dirs,
                extra_postargs=compilation.product_flags(target()) + flags,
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
        sources=[
            *compilation.binding_sources(),
            *compilation.engine_sources(target()),
            *compilation.kernel_sources(),
        ],
        include_dirs=[compilation.INCLUDE, numpy.get_include()],
        libraries=compilation.libraries(target()),
    )
    setup(ext_modules=[core], cmdclass={"build_ext": BuildVariants})
