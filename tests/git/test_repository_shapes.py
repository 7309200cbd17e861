"""Every writing command, in every shape of repository, gives the tree that a plain repository gets."""

import codecs
import hashlib
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.forking import relocate_in, warm_up
from tests.support.repos import Repo, git_version

FILES = {
    "CMakeLists.txt": "project(p C)\ninclude_directories(.)\nadd_executable(app app/main.c lib/old/a.c)\n",
    "app/main.c": '#include "lib/old/a.h"\nint main(void) { return a; }\n',
    "far/deep/t.c": '// $Id$ café\n#include "lib/old/a.h"\n',
    "far/other.c": "int other;\n",
    "lib/old/a.h": "#ifndef LIB_OLD_A_H\n#define LIB_OLD_A_H\nextern int a;\n#endif\n",
    "lib/old/a.c": '#include "lib/old/a.h"\nint a;\n',
}
# What the branch `topic` adds and changes.
TOPIC = {
    "lib/old/b.h": '#include "lib/old/a.h"\n',
    "far/deep/t.c": FILES["far/deep/t.c"] + '#include "lib/old/b.h"\n',
}
MOVE = ("move", "lib/old", "lib/new")
SPARSE_MV = "for name in a.c a.h; do git -c index.sparse=false mv --sparse {0}/$name {1}/$name; done"
FAR = "far/deep/t.c"


def lfs_pointer(data: bytes) -> bytes:
    oid = hashlib.sha256(data).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(data)}\n".encode()


def rot13(data: bytes) -> bytes:
    return codecs.encode(data.decode("latin-1"), "rot13").encode("latin-1")


@dataclass
class Shape:
    # Runs once both branches are made. It may make ../work, in which the commands then run.
    script: str = "true"
    init: str = ""
    # Runs before the first commit, and `stores` is what it makes git store for FAR.
    first: str = "true"
    stores: Callable[[bytes], bytes] = bytes
    git: tuple[int, int] = (0, 0)
    program: str = "git"


def attributes(line: str) -> str:
    return f"echo '{line}' > .gitattributes"


def checked_out_again(setup: str) -> str:
    return f"{setup} && git ls-files -z | xargs -0 rm && git checkout -q -- ."


def clone(*flags: str) -> str:
    return f"""git config uploadpack.allowFilter true
        git clone -q --no-single-branch {" ".join(flags)} "file://$PWD" ../work && cd ../work
        git branch -q topic origin/topic"""


def encoding(name: str) -> Shape:
    return Shape(checked_out_again(f"echo '*.[ch] text working-tree-encoding={name}' > .git/info/attributes"))


def filtered(clean: str, smudge: str) -> str:
    driver = f'git config filter.x.clean "{clean}" && git config filter.x.smudge "{smudge}"'
    return f"{driver} && {attributes('t.c filter=x')}"


ROT13 = "tr A-Za-z N-ZA-Mn-za-m"
LFS = f"git lfs install --local && {attributes('t.c filter=lfs -text')}"
SUBMODULE = """git init -q ../dep && git -C ../dep commit -qm dep --allow-empty
    git -c protocol.file.allow=always submodule -q add ../dep dep"""
CONE = "git sparse-checkout init --cone && git sparse-checkout set"
SPARSE_INDEX = "git sparse-checkout init --cone --sparse-index && git sparse-checkout set"
SHAPES = {
    "sparse-patterns": Shape(
        "git sparse-checkout init && git sparse-checkout set --no-cone /lib", git=(2, 35)
    ),
    "sparse-index": Shape(f"{SPARSE_INDEX} app lib", git=(2, 34)),
    "sparse-index-moving-outside": Shape(f"{SPARSE_INDEX} app", git=(2, 39)),
    "partial-clone-with-a-cone": Shape(f"{clone('--filter=blob:none', '--sparse')} && {CONE} lib"),
    "treeless-clone": Shape(clone("--filter=tree:0")),
    "shallow-clone": Shape(clone("--depth=2")),
    "linked-worktree": Shape("git checkout -q --detach && git worktree add -q ../work main"),
    "index-v4": Shape("git config feature.manyFiles true && git update-index --index-version 4"),
    "split-index": Shape("git config core.splitIndex true && git update-index --split-index"),
    "sha-256-in-a-separate-git-dir": Shape(init="--object-format=sha256 --separate-git-dir=../store"),
    "reftable": Shape(init="--ref-format=reftable", git=(2, 45)),
    "submodule": Shape(first=SUBMODULE),
    "index-flags": Shape(
        f"git update-index --assume-unchanged lib/old/a.h\ngit update-index --skip-worktree {FAR} && rm {FAR}"
    ),
    "ignore-stat": Shape(checked_out_again("git config core.ignoreStat true")),
    "autocrlf": Shape(checked_out_again("git config core.autocrlf true")),
    "ident": Shape(checked_out_again("true"), first=attributes("*.c ident")),
    "utf-16": encoding("UTF-16"),
    "utf-16le": encoding("UTF-16LE"),
    "ebcdic": encoding("IBM037"),
    "text-filter": Shape(
        first=filtered("sed s/caf/pns/", "sed s/pns/caf/"), stores=lambda data: data.replace(b"caf", b"pns")
    ),
    "binary-filter": Shape(
        first=filtered(f"head -c1 /dev/zero; {ROT13}", f"tail -c+2 | {ROT13}"),
        stores=lambda data: b"\0" + rot13(data),
    ),
    "lfs": Shape(first=LFS, stores=lfs_pointer, program="git-lfs"),
    "lfs-outside-the-cone": Shape(f"{CONE} lib", first=LFS, stores=lfs_pointer, program="git-lfs"),
    "log-encoding": Shape("git config i18n.logOutputEncoding UTF-16 && git config color.ui always"),
}


def build(scratch: Path, shape: Shape) -> Repo:
    repo = Repo(scratch / "repo")
    repo.write(FILES)
    repo.shell(f"git init -q -b main {shape.init}\n{shape.first}")
    repo.commit("base")
    repo.git("checkout", "-qb", "topic")
    repo.write(TOPIC)
    repo.commit("topic")
    repo.shell(f"git checkout -q main\n{shape.script}")
    return Repo(scratch / "work") if (scratch / "work").exists() else repo


def stages(repo: Repo) -> Iterator[str]:
    """Runs each command in turn, and yields its name when its result is staged or committed."""

    def relocate(*arguments: str) -> None:
        relocate_in(repo.root, *arguments)

    relocate(*MOVE)
    yield "move"
    relocate("undo")
    yield "undo"
    # Outside the cone there is nothing on disk to move, and git mv takes only files.
    by_hand = "mv {0} {1}" if (repo.root / "lib/old").exists() else SPARSE_MV
    repo.shell(by_hand.format("lib/old", "lib/new"))
    relocate("fix")
    yield "fix"
    relocate("undo")
    repo.shell(by_hand.format("lib/new", "lib/old"))
    yield "undo of fix"
    relocate(*MOVE, "--commit", "--split")
    yield "commit"
    repo.git("tag", "moved")
    relocate("cherry-pick", "topic")
    yield "cherry-pick"
    repo.git("checkout", "-q", "topic")
    relocate("merge", "moved")
    yield "merge"
    repo.git("reset", "-q", "--hard", "HEAD^")
    relocate("rebase", "moved")
    yield "rebase"


def staged(repo: Repo) -> dict[str, str]:
    """The id of each file in the tree that the index would be committed as."""
    rows = (row.split() for row in repo.shell("git ls-tree -r $(git write-tree)").splitlines())
    listed = [(path, oid) for _, kind, oid, path in rows if kind == "blob" and not path.startswith(".git")]
    assert len(listed) == len(dict(listed))
    return dict(listed)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """For each stage, the files of a plain repository."""
    repo = build(tmp_path_factory.mktemp("plain"), Shape())
    warm_up(repo.root, *MOVE[1:])
    trees = {stage: {path: repo.read(path).encode() for path in staged(repo)} for stage in stages(repo)}
    assert trees["move"] == trees["fix"] == trees["commit"] != trees["undo"] == trees["undo of fix"]
    assert trees["rebase"] == trees["cherry-pick"] == trees["merge"]
    assert trees["rebase"][FAR].count(b"lib/new/") == 2
    return trees


# One of each kind.
USUAL = (
    "sparse-index",
    "partial-clone-with-a-cone",
    "linked-worktree",
    "index-flags",
    "utf-16",
    "binary-filter",
    "lfs",
)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.exhaustive] * (name not in USUAL)) for name in SHAPES]
)
def test_as_in_a_plain_repository(name, plain, tmp_path):
    shape = SHAPES[name]
    if git_version() < shape.git or not shutil.which(shape.program):
        pytest.skip("needs a newer git, or git-lfs; see `make test-repositories`")
    repo = build(tmp_path, shape)
    algorithm = repo.git("rev-parse", "--show-object-format")

    def blob_id(path: str, data: bytes) -> str:
        blob = shape.stores(data) if path == FAR else data
        return hashlib.new(algorithm, b"blob %d\0%s" % (len(blob), blob)).hexdigest()

    for stage in stages(repo):
        expected = {path: blob_id(path, data) for path, data in plain[stage].items()}
        assert staged(repo) == expected, stage
        present = [path for path in expected if (repo.root / path).exists()]
        assert repo.git("hash-object", *present).split() == [expected[path] for path in present], stage
        status = repo.run("git", "status", "--porcelain").stdout.splitlines()
        is_committed = stage not in ("move", "fix")
        assert [row for row in status if is_committed or row[1:2] != b" "] == [], stage
    repo.git("fsck", "--strict")
