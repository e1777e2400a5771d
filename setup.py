"""Compiles the Cython kernels; the rest of the build is in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("ibayes/_kernels")
# Neither math flag changes a result. They let the compiler vectorise loops that hold a sqrt or a comparison.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math"]
DIRECTIVES = {"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True, "initializedcheck": False}

extensions = [
    Extension(
        f"ibayes._kernels.{source.stem}",
        [source.as_posix()],
        include_dirs=[KERNELS.as_posix()],
        depends=[header.as_posix() for header in KERNELS.glob("*.h")],
        extra_compile_args=FLAGS,
    )
    for source in sorted(KERNELS.glob("*.pyx"))
]
setup(ext_modules=cythonize(extensions, build_dir="build", compiler_directives=DIRECTIVES))
