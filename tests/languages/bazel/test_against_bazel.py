"""Random moves in a workspace of several packages, judged by the real Bazel and buildifier."""

import random
import shutil
from pathlib import PurePosixPath

import pytest

from tests.support.repos import Repo

MOVES = 20

WORKSPACE = {
    "WORKSPACE": "",
    "BUILD": "",
    "tools/BUILD": "",
    "tools/defs.bzl": '''"""Macros."""

def strict_library(name, **kwargs):
    native.cc_library(name = name, copts = ["-Wall"], **kwargs)
''',
    "base/BUILD": """cc_library(
    name = "base",
    srcs = glob(["impl/*.c"]),
    hdrs = ["log.h"],
    visibility = [":friends"],
)

package_group(
    name = "friends",
    packages = [
        "//app",
        "//lib/...",
    ],
)
""",
    "base/log.h": "int log_one(void);\nint log_two(void);\n",
    "base/impl/one.c": '#include "base/log.h"\nint log_one(void) { return 0; }\n',
    "base/impl/two.c": '#include "base/log.h"\nint log_two(void) { return 0; }\n',
    "lib/text/BUILD": """load("//tools:defs.bzl", "strict_library")

cc_library(
    name = "text",
    srcs = ["text.c"],
    hdrs = ["text.h"],
    visibility = ["//lib:__subpackages__"],
    deps = [
        ":tables",
        "//base",
    ],
)

strict_library(
    name = "tables",
    srcs = ["tables.c"],
)
""",
    "lib/text/text.h": "int text(void);\n",
    "lib/text/text.c": '#include "text.h"\n#include "base/log.h"\nextern int table;\n'
    "int text(void) { return table + log_one(); }\n",
    "lib/text/tables.c": "int table;\n",
    "lib/net/BUILD": """package(default_visibility = ["//app:__pkg__"])

cc_library(
    name = "net",
    srcs = [
        "src/socket.c",
        "src/socket.h",
    ] + select({
        "//conditions:default": ["src/posix.c"],
    }),
    hdrs = glob(["include/net/*.h"]),
    includes = ["include"],
    deps = ["//lib/text"],
)
""",
    "lib/net/include/net/net.h": "int net(void);\n",
    "lib/net/src/socket.h": "int posix(void);\n",
    "lib/net/src/socket.c": '#include <net/net.h>\n#include "socket.h"\nint net(void) { return posix(); }\n',
    "lib/net/src/posix.c": '#include "lib/text/text.h"\nint posix(void) { return text(); }\n',
    "app/BUILD": """cc_binary(
    name = "app",
    srcs = glob(["*.c"]),
    deps = [
        "//base",
        "//lib/net",
    ],
)
""",
    "app/main.c": '#include <net/net.h>\n#include "base/log.h"\n'
    "int main(void) { return net() + log_two(); }\n",
}
# Bazel loads these whatever it builds, and would download them.
_NOTHING = "def {}(**kwargs):\n    pass\n"
_NATIVE = "def {0}(**kwargs):\n    native.{0}(**kwargs)\n"
STUBS = {
    "rules_cc": {
        "cc/defs.bzl": "".join(map(_NATIVE.format, ["cc_library", "cc_toolchain", "cc_toolchain_suite"]))
    },
    "bazel_skylib": {"bzl_library.bzl": _NOTHING.format("bzl_library")},
    "rules_python": {"python/defs.bzl": _NOTHING.format("py_binary") + _NOTHING.format("py_test")},
}


def random_moves(rng):
    files = [PurePosixPath(path) for path in WORKSPACE if path.endswith((".c", ".h"))]
    folders = sorted({folder for file in files for folder in file.parents if folder.name})
    moves = set()
    for file in files:
        moves |= {(file, file.with_stem("renamed")), (file, file.parent / "sub" / file.name)}
        moves |= {(file, folder / file.name) for folder in folders if folder != file.parent}
    of_folders = {(folder, PurePosixPath("lifted")) for folder in folders}
    of_folders |= {
        (old, new / "adopted") for old in folders for new in folders if not new.is_relative_to(old)
    }
    chosen = rng.sample(sorted(moves), MOVES // 2) + rng.sample(sorted(of_folders), MOVES // 2)
    return [(str(old), str(new)) for old, new in chosen]


@pytest.fixture
def bazel(tmp_path):
    if not (shutil.which("bazel") and shutil.which("buildifier")):
        pytest.skip("bazel and buildifier are not installed")
    repo = Repo.create(tmp_path / "repo", WORKSPACE)
    flags = ["--noenable_bzlmod", "--experimental_repository_disable_download", "--symlink_prefix=/"]
    for name, files in STUBS.items():
        packages = {str(PurePosixPath(path).with_name("BUILD")): "" for path in files}
        Repo.create(tmp_path / name, {"WORKSPACE": "", **packages, **files})
        flags.append(f"--override_repository={name}={tmp_path / name}")
    yield repo, flags
    repo.run("bazel", "clean", "--expunge", *flags, status=None)


def test_random_moves_build_and_stay_formatted(bazel):
    repo, flags = bazel
    for old, new in random_moves(random.Random(0)):
        repo.shell("git reset -q --hard && git clean -qfd")

        repo.relocate("move", old, new)

        repo.run("bazel", "build", *flags, "//...")
        repo.run("buildifier", "-mode=diff", "-diff_command=diff", "-r", ".")
