"""Files that the user may not open."""

import os
import shutil

import pytest

FILES = {
    "old/a.h": "int a;\n",
    "shut/user.c": '#include "old/a.h"\n',
    "shut/inner/b.h": "int b;\n",
    "c.h": "int c;\n",
}
# Root may open anything, unless it gives that right up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []

pytestmark = pytest.mark.skipif(bool(AS_A_USER) and not shutil.which("setpriv"), reason="root needs setpriv")


def move_while_shut(repo, shut, source, status):
    (repo.root / shut).chmod(0)
    try:
        return repo.run(*AS_A_USER, "relocate", "move", source, "new", status=status).stderr.decode()
    finally:
        (repo.root / shut).chmod(0o755 if (repo.root / shut).is_dir() else 0o644)


@pytest.mark.parametrize(
    ("shut", "source", "named"),
    [
        ("shut", "old", "shut/user.c"),
        ("shut/user.c", "old", "shut/user.c"),
        ("shut", "shut/inner", "shut/inner"),
    ],
)
def test_a_move_that_concerns_one_is_refused(make_repo, shut, source, named):
    repo = make_repo(FILES)
    said = move_while_shut(repo, shut, source, status=2)
    assert named in said and "Permission denied" in said
    assert repo.git("status", "--porcelain") == ""


def test_another_move_goes_ahead(make_repo):
    repo = make_repo(FILES)
    move_while_shut(repo, "shut", "c.h", status=0)
    assert repo.git("status", "--porcelain") == "R  c.h -> new"
