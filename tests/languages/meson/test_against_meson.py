"""The sources that expressions give, judged by Meson itself."""

import json
from pathlib import Path

import pytest

from relocate.core.reading import Project
from relocate.languages.meson.read.reading import MesonReading
from tests.support.repos import Repo
from tests.support.snapshots import MemorySnapshot

FILES = dict.fromkeys(["a.c", "b.c", "c.c", "src/a.c", "src/b.c"], b"")
PRELUDE = """project('p', 'c')
names = ['a', 'b']
table = {'one': 'a.c', 'two': 'b.c'}
home = 'src'
"""
# Each sets `sources`.
CERTAIN = [
    "sources = names[-1] + '.c'",
    "sources = names.get(5, 'c') + '.c'",
    "sources = table['two']",
    "sources = (table + {'two': 'c.c'}).get('two')",
    "sources = '/'.join([home, 'a.c'])",
    "sources = 'src/a.h'.replace('.h', '.c')",
    "sources = f'@home@/b.c'",
    "sources = '@1@/@0@.c'.format('a', home)",
    "sources = join_paths([home, 'a.c'])",
    "set_variable(names[0] + '_files', 'a.c')\nsources = get_variable('a_files')",
    "sources = get_variable('nothing', 'c.c')",
    "sources = []\nforeach key, file : table\n  sources += home / file\nendforeach",
]
# The reader takes every branch, so Meson is asked once for each.
BRANCHING = [
    "if @ == 0\n  sources = 'a.c'\nelif @ == 1\n  sources = 'b.c'\nelse\n  sources = 'c.c'\nendif",
    "sources = ['a.c']\nif not (@ > 0)\n  sources += 'b.c'\nendif",
    "sources = @ in [0] ? 'a.c' : 'src/a.c'",
    "found = {'file': 'a.c'}\nif @ == 1\n  found = {'file': 'b.c'}\nendif\nsources = found['file']",
]
TURNS = range(3)


@pytest.fixture(scope="module")
def build_file() -> bytes:
    """The target `N_TURN` has the sources of one piece of code. They are one project, as Meson is slow."""
    pieces = (
        f"{code.replace('@ ', f'{turn} ')}\nexecutable('{number}_{turn}', sources)\n"
        for number, code in enumerate(CERTAIN + BRANCHING)
        for turn in TURNS
    )
    return (PRELUDE + "".join(pieces)).encode()


@pytest.fixture(scope="module")
def real(build_file, tmp_path_factory) -> dict[str, set[str]]:
    project = Repo(tmp_path_factory.mktemp("meson").resolve())
    project.write(FILES | {"meson.build": build_file})
    project.run("meson", "setup", "build")
    return {
        target["name"]: {
            str(Path(file).relative_to(project.root)) for file in target["target_sources"][0]["sources"]
        }
        for target in json.loads(project.read("build/meson-info/intro-targets.json"))
    }


def test_each_target_has_the_sources_that_it_has_on_some_branch(build_file, real):
    units = MesonReading(Project(MemorySnapshot(FILES | {"meson.build": build_file}))).build.units
    read = {unit.name: unit.sources for unit in units.values()}
    for number, code in enumerate(CERTAIN + BRANCHING):
        assert read[f"{number}_0"] == set().union(*(real[f"{number}_{turn}"] for turn in TURNS)), code
