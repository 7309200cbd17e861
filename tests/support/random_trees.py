"""Small random trees of every format, random moves in them, and what must hold of any plan."""

import posixpath
import re

from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.core.snapshot import REGULAR, SUBMODULE, SYMLINK
from relocate.plan.planner import plan
from tests.support.snapshots import MemorySnapshot

# A file here has the name of a directory there, and the reverse.
DIRECTORIES = [
    "",
    "",
    "src",
    "src/net",
    "include",
    "include/net",
    "docs",
    "otter.cpp.d",
    "my dir",
    "test/a.c.d",
]
LEAVES = ["a.c", "a.h", "b.cc", "b.hpp", "otter.cpp", "net.txt", "run", "naïve.h"]
NEW_NAMES = ["lib", "net", "src", "a.c", "otter.cpp", "x/y", "c++", "new dir", "~t", "é", "b.h", "docs"]

# One file name or more for each row of the table of formats, and for each language.
HOLDERS = """
    CMakeLists.txt x.cmake main.c main.h link.ld Makefile Makefile.am rules.mk configure.ac Kconfig BUILD
    x.bzl z.BUILD meson.build BUILD.gn x.sln x.vcxproj x.proto CMakePresets.json x.qrc SConstruct .gitignore
    .gitattributes CODEOWNERS .dockerignore x.sh x.spec x.bat x.ps1 Dockerfile x.py x.pl Doxyfile .clang-tidy
    x.yml x.json x.toml x.cfg README.md x.html x.xml x.rst NOTES .gitmodules WORKSPACE
    setup.py setup.cfg pyproject.toml MANIFEST.in x.xcconfig project.pbxproj Package.swift x.pyx
""".split()  # noqa: SIM905

# Each `@` becomes a path.
_TEXT_LINES = r"""
@
"@" '@'
cd @
(cd @ && cat @)
pushd @; cat "@"; popd
# First: cd @
// see @
X = @
X=@
cat $(X)/@ ${X}/@ $X/@ %X%\@ "$(dirname "$0")/@"
cc -I@ -I @ -L@ @
make -C @
SUBDIRS = @ @
VPATH = @
SRCS = $(wildcard @/*.c) @/%.c @/**/*.h @/{a,b}.c
@: @ \
COPY @ /tmp
INPUT = @
[link](@) <a href="@">
.. include:: @
  - @
exclude: ^@/.*\.h$
run: |
cat <<EOF
EOF
!/@/
/@/** @owner
deps = ["//@", "//@:a.c", ":@", "@:x"]
srcs = glob(["@/*.c"])
subdir('@')
include_directories('@')
join(root, "@", "@")
<ClCompile Include="@" />
import "@";
	path = @
#include "@"
#include <@>
#define HEADER @
#ifndef SRC_A_H
namespace net { int a; }
https://example.com/me/otter.cpp/blob/main/@
"""
_CMAKE_LINES = """
project(otter.cpp)
add_subdirectory(@)
include(@)
include_directories(@ ${CMAKE_CURRENT_SOURCE_DIR}/@)
add_library(x @ "@" ${FILES})
file(GLOB FILES @/*.c)
set(FILES @ ${X}/@)
install(DIRECTORY @ DESTINATION include)
install(FILES @ DESTINATION include/@)
configure_file(@ @)
"""


def _is_tree(files):
    """No path may be both a file and a directory."""
    directories = {path[:at] for path in files for at, char in enumerate(path) if char == "/"}
    return len(set(files)) == len(files) and directories.isdisjoint(files)


def _spelling(random, target, holder):
    relative = posixpath.relpath(target or ".", posixpath.dirname(holder) or ".")
    name = posixpath.basename(target) or "."
    path = random.choice([target or ".", relative, name, "./" + relative, "../" + target, "/" + target])
    path = random.choice([path] * 4 + [path.replace("/", "\\"), posixpath.splitext(path)[0] + ".o"])
    return path + random.choice([""] * 6 + ["/", "/..", "/x", "/a.c", ".txt", "\\n"])


def _text(random, path, targets):
    lines = _CMAKE_LINES if path.endswith(("CMakeLists.txt", ".cmake")) else _TEXT_LINES
    chosen = random.choices(lines.splitlines(), k=random.randint(0, 20))
    text = random.choice(["\n", "\n", "\r\n"]).join(chosen)
    return re.sub("@", lambda _: _spelling(random, random.choice(targets), path), text)


def _mapping(random, files, directories):
    """One to three rules that git could carry out."""
    while True:
        rules = {}
        for old in random.sample(files + directories * 2, random.randint(1, 3)):
            name = random.choice([posixpath.basename(old), random.choice(NEW_NAMES)])
            rules[old] = posixpath.join(random.choice(DIRECTORIES + NEW_NAMES[:2]), name)
        mapping = Mapping(rules)
        moved = [mapping(path) for path in files]
        if moved != files and _is_tree(moved):
            return mapping


def random_move(random):
    """A tree, and a move of the paths that its files name most."""
    names = random.sample(LEAVES, 5) + random.sample(HOLDERS, 6) + random.choice([[], ["CMakeLists.txt"] * 2])
    files = sorted({posixpath.join(random.choice(DIRECTORIES), name) for name in names})
    directories = sorted({posixpath.dirname(path) for path in files} - {""})
    mapping = _mapping(random, files, directories)
    targets = ["", *files, *directories, *list(mapping.rules) * 10]
    modes = {path: random.choice([REGULAR] * 30 + [SYMLINK, SUBMODULE]) for path in files}
    links = {
        path: _spelling(random, random.choice(targets), path) for path in files if modes[path] != REGULAR
    }
    tree = MemorySnapshot({path: links.get(path, _text(random, path, targets)).encode() for path in files})
    tree.modes = modes
    return tree, mapping


def check_plan(tree, mapping):
    """The plan's edits are all that changes, and each finding is at a line of a file."""
    result = plan(tree, tree, mapping, Options())
    originals = {mapping(path): tree.read(path) for path in tree.modes}
    edited = dict(originals)
    for edit in reversed(result.edits):
        lines = originals[edit.path].split(b"\n")
        start = sum(len(line) + 1 for line in lines[: edit.line - 1]) + edit.column - 1
        old, new = (text.encode(errors="surrogateescape") for text in (edit.old, edit.new))
        assert old != new and edited[edit.path].startswith(old, start)
        edited[edit.path] = edited[edit.path][:start] + new + edited[edit.path][start + len(old) :]
    assert edited == originals | result.contents
    for finding in result.findings:
        assert (
            1
            <= finding.line
            <= max(originals[finding.path].count(b"\n"), edited[finding.path].count(b"\n")) + 1
        )
    return result
