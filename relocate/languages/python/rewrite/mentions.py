"""Rewrites the module names in strings, settings, scripts and documents."""

from relocate.core.draft import Draft
from relocate.core.plan import EditKind
from relocate.languages.python.read import citations
from relocate.languages.python.read.holders import Holder
from relocate.languages.python.rewrite.code import CodeRewriter
from relocate.languages.python.rewrite.naming import Naming
from relocate.languages.python.rewrite.renaming import Followed, Renaming, respell
from relocate.languages.python.syntax.dotted_names import DottedName, Evidence


def follow_mentions(draft: Draft, naming: Naming, holder: Holder) -> None:
    follow_examples(draft, naming, holder)
    for dotted in holder.dotted_names:
        if citation := citations.of_dotted_name(naming.old, holder.path, dotted):
            found = citations.resolved(naming.old, citation)
            is_sure = dotted.evidence > Evidence.STRING or bool(found and found.is_complete)
            is_run = is_sure and holder.is_run(dotted)
            if followed := naming.follow(citation, is_run):
                write_dotted_name(draft, holder.path, dotted, followed, is_run)


def follow_examples(draft: Draft, renaming: Renaming, holder: Holder) -> None:
    for example in holder.examples:
        rewriter = CodeRewriter(draft, renaming, holder, example)
        rewriter.follow_imports()
        rewriter.write_imports()


def write_dotted_name(draft: Draft, path: str, dotted: DottedName, followed: Followed, is_run: bool) -> None:
    if not followed.is_stale:
        return
    kind: EditKind = "import" if is_run else "mention"
    if dotted.separator == "/":
        draft.replace(path, *dotted.span, "/".join(followed.parts), "cmake", followed.reason)
    elif not dotted.level:
        respell(draft, path, dotted.chain, followed.parts, kind, followed.reason)
    elif dotted.package:
        _write_from_package(draft, path, dotted, followed, kind)
    else:
        draft.replace(path, *dotted.span, str(followed.written(0)), kind, followed.reason)


def _write_from_package(
    draft: Draft, path: str, dotted: DottedName, followed: Followed, kind: EditKind
) -> None:
    """The package beside a relative name may be rewritten too. An absolute name is right either way."""
    if followed.parts[: len(dotted.package)] == dotted.package and dotted.level == 1:
        new = "." + ".".join(followed.parts[len(dotted.package) :])
    else:
        new = ".".join(followed.parts)
    draft.replace(path, *dotted.span, new, kind, followed.reason)
