"""One rename in headless Neovim, with the set-up that docs/editors.md gives."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.support.repos import PROJECT_ROOT, Files, Repo

STEPS = """
vim.cmd.edit("main.c")
vim.api.nvim_buf_set_lines(0, 0, 0, true, { "// unsaved" })
vim.cmd.edit("old/a.h")
assert(vim.wait(120000, function() return #vim.lsp.get_clients({ name = "relocate", bufnr = 0 }) > 0 end))
vim.cmd.Move("new/b.h")
vim.cmd.wall()
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")
def test_move(make_repo: Callable[[Files], Repo], tmp_path: Path) -> None:
    header = "#ifndef OLD_A_H\n#define OLD_A_H\n#endif\n"
    build = "project(p C)\nadd_executable(app main.c old/a.h)\n"
    repo = make_repo(
        {"CMakeLists.txt": build, "main.c": '/* é😀 */ #include "old/a.h"\r\n', "old/a.h": header}
    )
    (set_up,) = re.findall(r"```lua\n(.*?)```", (PROJECT_ROOT / "docs/editors.md").read_text(), re.DOTALL)
    (tmp_path / "init.lua").write_text(set_up)
    (tmp_path / "steps.lua").write_text(STEPS)

    repo.run("nvim", "--clean", "-n", "-u", "../init.lua", "-l", "../steps.lua", XDG_STATE_HOME=str(tmp_path))

    assert repo.read("main.c") == '// unsaved\r\n/* é😀 */ #include "new/b.h"\r\n'
    assert repo.read("CMakeLists.txt") == build.replace("old/a.h", "new/b.h")
    assert repo.read("new/b.h") == header.replace("OLD_A", "NEW_B")
    assert not (repo.root / "old/a.h").exists()
