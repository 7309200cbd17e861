"""Takes a move that concerns Python through the stages of rewriting."""

from relocate.core.job import Job
from relocate.languages.python.read.codebase import Codebase
from relocate.languages.python.rewrite import hazards, implicit_names
from relocate.languages.python.rewrite.built_paths import PathRewriter
from relocate.languages.python.rewrite.code import CodeRewriter
from relocate.languages.python.rewrite.mentions import follow_mentions
from relocate.languages.python.rewrite.naming import Naming
from relocate.languages.python.rewrite.package_roots import follow_roots
from relocate.languages.python.rewrite.packages import create_packages
from relocate.languages.python.rewrite.packaging import WheelRewriter


def rewrite_code(job: Job, codebase: Codebase) -> None:
    """Packages and their roots come first, since they decide what each module is called."""
    draft, layout, names = job.draft, codebase.resolver.layout, job.names()
    create_packages(draft, layout)
    touched = draft.move.touched_directories
    for distribution in layout.distributions:
        if touched.isdisjoint(root.directory for root in distribution.roots):
            continue
        follow_roots(draft, distribution)
        if distribution.selection:
            WheelRewriter(draft, distribution, distribution.selection).rewrite()
    for holder in codebase.holders(names):
        if holder.source:
            PathRewriter(draft, codebase.resolver, holder.path).rewrite()
    cited = [*codebase.in_code(names), *codebase.in_prose(names)]
    naming, has_new_imports = Naming(draft, codebase.resolver, cited), False
    for holder in codebase.holders(names):
        if source := holder.source:
            rewriter = CodeRewriter(draft, naming, holder, source)
            rewriter.follow_imports()
            if holder.has_uses(source):
                implicit_names.follow_unbound_variables(rewriter, naming, holder, source)
                implicit_names.follow_listed_submodules(draft, naming, holder)
            has_new_imports |= rewriter.write_imports()
    importers = {each.citation.holder for each in codebase.in_code(names)}
    hazards.report_cycles(draft, naming, importers, has_new_imports)
    hazards.report_computed_imports(draft, naming, codebase.holders(names))
    hazards.report_hooked_imports(draft, naming, codebase.in_code(names))
    hazards.report_lost_tests(draft)
    hazards.report_new_roots(draft, naming, codebase.in_code(names))
    hazards.note_parted_companions(draft)


def rewrite_mentions(job: Job, codebase: Codebase) -> None:
    naming = Naming(job.draft, codebase.resolver)
    for holder in codebase.holders(job.names()):
        if holder.path not in job.options.leave:
            follow_mentions(job.draft, naming, holder)
