"""The audit reports each wrong edit of the text language: an error in a build file, and else a note."""

import pytest

from relocate.core.draft import Draft
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.plan.planner import plan
from tests.support.snapshots import MemorySnapshot

pytestmark = pytest.mark.quick

FILES = {f"{top}/{name}": b"" for top in ("net", "other") for name in ("a.c", "a.h", "BUILD", "meson.build")}
# Each holds one path that the move changes.
HOLDERS = {
    "source": ("Makefile", "app: net/a.c", "error"),
    "object file": ("Makefile", "OBJS = $(TOP)/net/a.o", "error"),
    "search root": ("Makefile", "CFLAGS = -Inet", "error"),
    "untracked file": ("Makefile", "LIBS = net/libnet.a", "error"),
    "glob": ("Makefile", "SRCS = $(wildcard net/*.c)", "error"),
    "subdirectory": ("meson.build", "subdir('net')", "error"),
    "label": ("BUILD", 'deps = ["//net:x"]', "error"),
    "project item": ("a.vcxproj", '<ClCompile Include="net\\a.c" />', "error"),
    "clean rule": ("Makefile", "clean: ; rm net/a.o", "note"),
    "script": ("run.sh", "cat net/a.c", "note"),
    "link": ("README.md", "[a](net/a.h)", "note"),
    "prose": ("README.md", "See net/a.h.", "note"),
}
MISTAKES = {
    "skipped": lambda new: new.replace("wire", "net"),
    "another path": lambda new: new.replace("wire", "other"),
    "garbage": lambda new: "?!",
}


def findings(path, text):
    tree = MemorySnapshot(FILES | {path: text.encode()})
    result = plan(tree, tree, Mapping({"net": "wire"}), Options())
    return [(finding.path, finding.line, finding.severity) for finding in result.findings]


@pytest.mark.parametrize("mistake", MISTAKES.values(), ids=MISTAKES)
@pytest.mark.parametrize(("path", "text", "severity"), HOLDERS.values(), ids=HOLDERS)
def test_a_wrong_edit_is_reported(monkeypatch, path, text, severity, mistake):
    assert findings(path, text) == []
    replace = Draft.replace

    def wrongly(draft, path, start, end, new, *rest):
        return replace(draft, path, start, end, mistake(new), *rest)

    monkeypatch.setattr(Draft, "replace", wrongly)
    assert {(path, 1, severity)} <= set(findings(path, text)) <= {(path, 1, severity), (path, 1, "note")}
