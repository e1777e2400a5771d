"""Compiles the Cython kernels and maps the notebooks into the package; the rest is in pyproject.toml.

With IBAYES_BOUNDS_CHECKS=1 in the environment, the kernels check every index into an array. With
IBAYES_BOUNDS_CHECKS=address, AddressSanitizer also watches their pointers. docs/install.md has the commands.
"""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

KERNELS = Path("ibayes/_kernels")
CHECKS = os.environ.get("IBAYES_BOUNDS_CHECKS", "0")
SANITIZER = ["-fsanitize=address", "-g1"] if CHECKS == "address" else []
# Neither math flag changes a result. They let the compiler vectorise loops that hold a sqrt or a comparison.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKS != "0",
    "initializedcheck": CHECKS != "0",
    "wraparound": False,
    "cdivision": True,
}

# Cython's own support code is compiled once, into this module, and not into each kernel: that halves the build.
SHARED = "ibayes._kernels._cython"


def extension(name: str, source: Path) -> Extension:
    return Extension(
        name,
        [source.as_posix()],
        include_dirs=[KERNELS.as_posix()],
        depends=[header.as_posix() for header in KERNELS.glob("*.h")],
        extra_compile_args=FLAGS + SANITIZER,
        extra_link_args=SANITIZER,
    )


kernels = [extension(f"ibayes._kernels.{source.stem}", source) for source in sorted(KERNELS.glob("*.pyx"))]
setup(
    packages=[*find_packages(include=["ibayes*"]), "ibayes.notebooks"],
    package_dir={"ibayes": "ibayes", "ibayes.notebooks": "notebooks"},
    # Forced, so that a build never reuses the files of one with other checks.
    ext_modules=cythonize(
        [extension(SHARED, KERNELS / "_cython.c"), *kernels],
        build_dir="build",
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED,
        force=True,
    ),
    options={"build_ext": {"parallel": os.cpu_count(), "force": True}},
)
