"""The trees that the benchmark runs on."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.bench.measuring import shell

LINUX_ARCHIVE = Path("/usr/src/linux-source-6.1.tar.xz")
FILES_IN_A_MODULE = 10

_COMMIT = (
    "git init -q && git add -Af && "
    "git -c user.name=t -c user.email=t@example.com -c gc.auto=0 commit -qm base"
)


@contextmanager
def clone(scratch: Path, repository: Path, commit: str = "HEAD") -> Iterator[Path]:
    """Every run ends in `git reset --hard`, so none is made in the user's own checkout."""
    with tempfile.TemporaryDirectory(dir=scratch) as directory:
        tree = Path(directory, repository.resolve().name)
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", repository, tree], check=True)
        shell(f"git reset -q --hard {commit} && sleep 1 && git update-index -q --refresh", tree)
        yield tree


def linux(scratch: Path) -> Path | None:
    tree = scratch / "linux-source-6.1"
    if not (tree / ".git").exists():
        if not LINUX_ARCHIVE.exists():
            return None
        shell(f"tar -xf {LINUX_ARCHIVE}", scratch)
        shell(f"{_COMMIT} && git gc -q", tree)
    return tree


def generated(scratch: Path, modules: int) -> Path:
    """Each module is a library that links `core` and the module before it, and includes both."""
    tree = scratch / f"generated-{modules}"
    if tree.exists():
        return tree
    names = ["core", *(f"module{number}" for number in range(modules))]
    top = ["cmake_minimum_required(VERSION 3.16)", "project(generated C)", "include_directories(src)"]
    files = {"CMakeLists.txt": top + [f"add_subdirectory(src/{name})" for name in names]}
    for previous, name in zip(["core", *names], names, strict=False):
        stems = [f"part{number}" for number in range(FILES_IN_A_MODULE)]
        links = [f"target_link_libraries({name} PRIVATE core {previous})"] * (name != "core")
        files[f"src/{name}/CMakeLists.txt"] = [f"add_library({name} {'.c '.join(stems)}.c)", *links]
        for stem in stems:
            guard = f"{name}_{stem}_H".upper()
            files[f"src/{name}/{stem}.h"] = [f"#ifndef {guard}", f"#define {guard}", "#endif"]
            includes = [f'#include "{other}/{stem}.h"' for other in dict.fromkeys((name, previous, "core"))]
            files[f"src/{name}/{stem}.c"] = [*includes, f"int {name}_{stem};"]
    for path, lines in files.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).write_text("\n".join(lines) + "\n")
    shell(_COMMIT, tree)
    return tree
