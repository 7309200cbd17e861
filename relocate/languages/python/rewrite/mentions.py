"""Rewrites the module names in strings, settings, scripts and documents."""

from relocate.core.draft import Draft
from relocate.core.plan import EditKind
from relocate.languages.python.read import citations
from relocate.languages.python.read.holders import Citation, Holder
from relocate.languages.python.rewrite.code import CodeRewriter
from relocate.languages.python.rewrite.naming import Naming
from relocate.languages.python.rewrite.renaming import Renaming, respell
from relocate.languages.python.syntax.dotted_names import DottedName, Evidence
from relocate.languages.python.syntax.imports import Name


def follow_mentions(draft: Draft, naming: Naming, holder: Holder) -> None:
    follow_examples(draft, naming, holder)
    for dotted in holder.dotted_names:
        if citation := citations.of_dotted_name(naming.old, holder.path, dotted):
            found = citations.resolved(naming.old, citation)
            is_sure = dotted.evidence > Evidence.STRING or bool(found and found.is_complete)
            is_run = is_sure and holder.is_run(dotted)
            follow_dotted_name(draft, naming, citation, dotted, is_run)


def follow_examples(draft: Draft, renaming: Renaming, holder: Holder) -> None:
    for example in holder.examples:
        rewriter = CodeRewriter(draft, renaming, holder, example)
        rewriter.follow_imports()
        rewriter.write_imports()


def follow_dotted_name(
    draft: Draft, renaming: Renaming, citation: Citation, dotted: DottedName, is_run: bool
) -> None:
    path, followed = citation.holder, renaming.follow(citation, is_run)
    if not followed or not followed.is_stale:
        return
    kind: EditKind = "import" if is_run else "mention"
    if dotted.separator == "/":
        new, kind = "/".join(followed.parts), "cmake"
    elif dotted.package:
        # The package is rewritten where it stands. From outside it, an absolute name is right.
        package = renaming.follow(
            Citation(path, dotted.span, Name(0, dotted.package), len(dotted.package)), False
        )
        is_inside = package is not None and followed.starts_with(package) and dotted.level <= 1
        rest = followed.parts[len(package.parts) :] if package and is_inside else ()
        new = "." * dotted.level + ".".join(rest) if rest else ".".join(followed.parts)
    elif dotted.level:
        new = str(followed.written(0))
    else:
        respell(draft, path, dotted.chain, followed.parts, kind, followed.reason)
        return
    draft.replace(path, *dotted.span, new, kind, followed.reason)
