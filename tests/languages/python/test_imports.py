"""Random packages with every form of import, moved at random. Python itself judges the result."""

import importlib
import random
import subprocess
import sys

import pytest

from relocate.core import paths
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.plan import planner
from tests.plan.test_moves_by_hand import assert_fix_ends_where_move_does
from tests.support.in_memory import applied, contents
from tests.support.repos import PROJECT_ROOT
from tests.support.snapshots import MemorySnapshot

pytestmark = pytest.mark.quick

PACKAGES = ["zoo", "zoo/net", "zoo/net/tls", "zoo/keep", "park"]
MODULES = ["zoo/food", "zoo/net/port", "zoo/net/tls/key", "zoo/keep/port", "zoo/keep/day", "park/tree"]
NEW_NAMES = ["wire", "port", "food", "extra"]


def file_of(location):
    return f"{location}/__init__.py" if location in PACKAGES else f"{location}.py"


def some_import(rng, home, target):
    """A statement, and an expression for the target's `ME` after it."""
    dotted, (package, _, name) = target.replace("/", "."), target.rpartition("/")
    source = package.replace("/", ".")
    if (shared := paths.shared_depth(home, package)) and rng.random() < 0.5:
        source = "." * (home.count("/") + 2 - shared) + ".".join(package.split("/")[shared:])
    forms = [
        (f"import {dotted}", f"{dotted}.ME"),
        (f"import {dotted} as other", "other.ME"),
        (f"import sys, {dotted}", f"sys.modules['{dotted}'].ME"),
        (f"from {dotted} import ME", "ME"),
        ("import importlib", f"importlib.import_module('{dotted}').ME"),
    ]
    if package:
        beside = [each for each in MODULES + PACKAGES if paths.parent(each) == package]
        names = ", ".join(map(paths.name, rng.sample(beside, len(beside))))
        forms += [
            (f"from {source} import {names}", f"{name}.ME"),
            (f"from {source} import ({names},)", f"{name}.ME"),
            (f"from {source} import {name} as other", "other.ME"),
            (f"import {dotted} as _; import {package.replace('/', '.')} as outer", f"outer.{name}.ME"),
            (f"import {dotted}", f"{package.replace('/', '.')}.ME and {dotted}.ME"),
        ]
    return rng.choice(forms)


def some_tree(rng):
    files = {}
    for location in PACKAGES + MODULES:
        text = f"ME = {(PACKAGES + MODULES).index(location) + 1}\n"
        for number, target in enumerate(rng.sample(PACKAGES + MODULES, 3)):
            statement, value = some_import(rng, paths.parent(file_of(location)), target)
            text += f"def check_{number}({rng.choice(['spare', 'wire', 'extra'])}=None):\n    {statement}\n"
            text += f"    assert ({value}) == {(PACKAGES + MODULES).index(target) + 1}\n"
        files[file_of(location)] = text.encode()
    return MemorySnapshot(files)


def some_move(rng, tree):
    while True:
        old = rng.choice(PACKAGES + MODULES)
        new = paths.child(rng.choice(PACKAGES), rng.choice(["", "sub/"]) + rng.choice(NEW_NAMES))
        if new not in PACKAGES + MODULES and not paths.is_within(new, old):
            return Mapping({old: new} if old in PACKAGES else {old + ".py": new + ".py"})


def forget_the_packages():
    for name in [name for name in sys.modules if name.partition(".")[0] in ("zoo", "park")]:
        del sys.modules[name]


@pytest.mark.parametrize("seed", range(25))
def test_each_import_still_finds_its_module(seed, tmp_path, monkeypatch):
    rng = random.Random(seed)
    tree = some_tree(rng)
    mapping = some_move(rng, tree)

    plan = planner.plan(tree, tree, mapping, Options())

    assert plan.findings == []
    result = contents(applied(plan, tree))
    for path, text in result.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(text)
    monkeypatch.syspath_prepend(tmp_path)
    try:
        for path in map(mapping, tree.modes):
            for number in range(3):
                forget_the_packages()
                name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
                getattr(importlib.import_module(name), f"check_{number}")()
    finally:
        forget_the_packages()
    assert_fix_ends_where_move_does(tree, mapping, Options())


def test_a_move_of_c_loads_no_reader_of_python():
    program = """
import sys
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.plan import planner
from tests.support.snapshots import MemorySnapshot
tree = MemorySnapshot({"net/a.h": b"", "zoo/__init__.py": b"import net", "setup.py": b"setup(name='zoo')"})
planner.plan(tree, tree, Mapping({"net": "wire"}), Options())
print(*sorted(name.partition("python.")[2] for name in sys.modules if "languages.python." in name))
"""
    root = str(PROJECT_ROOT)
    loaded = subprocess.run(
        [sys.executable, "-c", program], cwd=root, capture_output=True, text=True, check=True
    )

    assert loaded.stdout.split() == ["files", "read", "read.reading", "rewrite", "rewrite.rewriter"]
