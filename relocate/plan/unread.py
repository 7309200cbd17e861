"""Reports the files that may hold a reference and could not be read."""

from relocate.core import filetypes, limits
from relocate.core.codes import Code
from relocate.core.draft import Draft


def report_unread_files(draft: Draft, candidates: set[str]) -> None:
    for path in sorted(filter(draft.move.old.is_oversize, candidates)):
        message = (
            f"this file is over {limits.FILE_BYTES >> 20} MiB and was not read; check it for moved paths"
        )
        in_build = filetypes.is_c_family(path) or filetypes.is_cmake(path)
        draft.report(path, 0, "error" if in_build else "note", Code.LIMIT, message)
