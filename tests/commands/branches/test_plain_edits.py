"""A commit goes without a plan only where planning gives the same result."""

import pytest

from relocate.commands.branches.moved_trees import Replayer
from relocate.commands.branches.plain_edits import PlainEdits
from relocate.commands.branches.routes import Routes
from relocate.core.options import Options
from relocate.git.commit_series import CommitSeries
from relocate.git.objects import ObjectReader
from relocate.git.repository import Repository
from tests.support.repos import Repo

pytestmark = pytest.mark.usefixtures("preloaded")

BODY = "\nint one;\nint two;\nint three;\nint four;\n\n"
FILES = {
    "CMakeLists.txt": "project(p CXX)\ninclude(roots.inc)\nadd_executable(app main.cc other.cc)\n",
    "roots.inc": "include_directories(.)\n",
    "base.h": "struct Base {};\n",
    "net/a.h": f'#ifndef NET_A_H\n#define NET_A_H\n#include "base.h"\n{BODY}'
    "namespace net {}\n#endif // NET_A_H\n",
    "main.cc": f'#include "net/a.h"\n{BODY}',
    "other.cc": f'/*\n\n\n#include "net/a.h"\n\n\n*/\n{BODY}',
    "NOTES.md": "Notes.\n",
}

PLAIN = {
    "the body of a source": "echo 'int more = net->port;' >> main.cc",
    "the body of a moved header": "sed -i s/three/3/ net/a.h",
    "a standard header": "echo '#include <vector>' >> base.h",
    "a document": "echo More. >> NOTES.md",
    "nothing": "true",
}
PLANNED = {
    "a line beside an include": "sed -i '1a int more;' main.cc",
    "a line beside a guard": "sed -i '$i int more;' net/a.h",
    "a use of a guard": "printf '#ifdef NET_A_H\n#endif\n' >> main.cc",
    "a mention in a source": "echo '// See net/a.h.' >> other.cc",
    "a directory in a string": """echo 'auto home = "net";' >> other.cc""",
    "a mention in a document": "echo 'Run make in net' >> NOTES.md",
    "a mention in UTF-16": r"printf '\xff\xfen\0e\0t\0/\0a\0.\0h\0' > NOTES.md",
    "a relative path in a moved file": "sed -i 's,three;,& // ../NOTES.md,' net/a.h",
    "a new include": """echo '#include "base.h"' >> other.cc""",
    "an include that leaves its comment": "sed -i /[*]/d other.cc",
    "a build file named like a header": "echo 'include_directories(src)' >> roots.inc",
    "a new file": "touch new.cc",
    "a deleted file": "rm NOTES.md",
    "a mode": "chmod +x other.cc",
}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("plain"), FILES)
    repo.shell("relocate move net wire --commit && git switch -qc namespace base")
    repo.shell("relocate move net wire --commit --namespace auto")
    return repo


def judged(repo, change, upstream="main"):
    """The places of the changed files or None, with the planned trees of the parent and the commit."""
    repo.shell(
        f"git checkout -q --detach base && {change}\ngit add -A && git commit -qm change --allow-empty"
    )
    repository = Repository(repo.root)
    reader = ObjectReader(repository)
    base, onto, commit = map(repository.require_commit, ("base", upstream, "HEAD"))
    steps, series = (
        Routes(repository, reader).between(base, base, onto),
        CommitSeries(repository, reader, [commit]),
    )
    places = PlainEdits(reader, series.snapshot(base), steps).places(base, series.changes(commit))
    return places, (Replayer(Options()).replay(series.snapshot(tree), steps) for tree in (base, commit))


@pytest.mark.parametrize("name", PLAIN)
def test_planning_would_change_the_same_lines(repo, name):
    def changed_lines(old, new):
        return set(old.splitlines()) ^ set(new.splitlines())

    places, (old, new) = judged(repo, PLAIN[name])
    differing = {path for path in new.files.modes if old.files.read(path) != new.files.read(path)}
    assert differing == set(places.values())
    for path, place in places.items():
        as_planned = changed_lines(old.files.read(place), new.files.read(place))
        assert as_planned == changed_lines(old.stored.read(path), new.stored.read(path))


@pytest.mark.parametrize("name", PLANNED)
def test_the_commit_is_planned(repo, name):
    assert judged(repo, PLANNED[name])[0] is None


def test_any_code_counts_when_a_namespace_changes(repo):
    assert judged(repo, "echo 'struct B;' >> base.h", "namespace")[0] is None
