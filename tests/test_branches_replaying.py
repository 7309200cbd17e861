"""A commit goes without plans of its own only where its parent's give the same result."""

from collections.abc import Callable
from unittest.mock import patch

import pytest

from relocate.commands.branches.moved_trees import Replayer
from relocate.commands.branches.routes import Routes
from relocate.core.options import Options
from relocate.git.objects import ObjectReader
from relocate.git.repository import Repository
from relocate.plan import planner
from tests.support.repos import Files, Repo

FILES = {
    "CMakeLists.txt": "project(p CXX)\ninclude(roots.inc)\nadd_executable(app main.cc other.cc)\n",
    "roots.inc": "include_directories(.)\n",
    "base.h": "struct Base {};\n",
    "net/a.h": '#include "base.h"\nnamespace net { struct A : Base {}; }\n',
    "main.cc": '#include "net/a.h"\nint main() {}\n',
    "other.cc": '#include "other.h"\nint other;\n',
    "other.h": "extern int other;\n",
    "NOTES.md": "Notes.\n",
}

UNAFFECTED = {
    "the body of a source": "sed -i '1i int more;' other.cc",
    "the body of a header": "echo 'struct B;' >> base.h",
    "a document": "echo More. >> NOTES.md",
    "nothing": "true",
}
AFFECTED = {
    "a moved file": "echo 'int more;' >> net/a.h",
    "an edited file": "echo 'int more;' >> main.cc",
    "a new mention in a source": "echo '// See net/a.h.' >> other.cc",
    "a new mention in a document": "echo 'See net/a.h.' >> NOTES.md",
    "a new mention in UTF-16": r"printf '\xff\xfen\0e\0t\0/\0a\0.\0h\0' > NOTES.md",
    "a new include": "echo '#include <vector>' >> other.h",
    "an include in a comment": "sed -i -e '1i /*' -e '1a */' other.cc",
    "a comment on an include": "sed -i '1s,$, // relocate: ignore,' other.cc",
    "a build file named like a header": "echo 'include_directories(src)' >> roots.inc",
    "a new file": "touch new.txt",
    "a deleted file": "rm NOTES.md",
    "a mode": "chmod +x other.cc",
}


def _is_planned(make_repo: Callable[[Files], Repo], change: str, *flags: str) -> bool:
    """Also checks that the tree is the one which planning from scratch gives."""
    repo = make_repo(FILES)
    repo.relocate("move", "net", "wire", "--commit", *flags)
    repo.shell(f"git switch -qc topic base && {change}")
    repo.commit("change")
    repository = Repository(repo.root)
    reader = ObjectReader(repository)
    base, main, topic = map(repository.require_commit, ("base", "main", "topic"))
    steps = Routes(repository, reader).between(base, base, main)
    expected = Replayer(repository, reader, Options()).tree(topic, steps)

    replayer = Replayer(repository, reader, Options())
    replayer.tree(base, steps)
    with patch.object(planner, "plan", wraps=planner.plan) as plan:
        tree = replayer.tree(topic, steps)
    assert (tree.write({}), tree.findings) == (expected.write({}), expected.findings)
    return plan.called


@pytest.mark.parametrize("name", UNAFFECTED)
def test_the_parents_plans_serve(make_repo: Callable[[Files], Repo], name: str) -> None:
    assert not _is_planned(make_repo, UNAFFECTED[name])


@pytest.mark.parametrize("name", AFFECTED)
def test_the_commit_is_planned(make_repo: Callable[[Files], Repo], name: str) -> None:
    assert _is_planned(make_repo, AFFECTED[name])


def test_any_code_in_sight_counts_when_a_namespace_changes(make_repo: Callable[[Files], Repo]) -> None:
    assert _is_planned(make_repo, "echo 'struct B;' >> base.h", "--namespace", "auto")
