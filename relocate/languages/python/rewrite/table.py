"""Rewrites a tree for modules that were renamed elsewhere, such as those of a library that it uses."""

from collections.abc import Collection, Mapping

from relocate.core import patterns
from relocate.core.draft import Draft
from relocate.languages.python.read.citations import resolved
from relocate.languages.python.read.holders import Citation, Holder, Words
from relocate.languages.python.read.resolver import Resolver
from relocate.languages.python.rewrite.code import CodeRewriter
from relocate.languages.python.rewrite.mentions import follow_dotted_name, follow_examples
from relocate.languages.python.rewrite.renaming import Followed, Renaming
from relocate.languages.python.syntax.dotted_names import Evidence, ends_like_a_file_or_host


class _Table(Renaming):
    def __init__(self, resolver: Resolver, renamed: Mapping[str, str]) -> None:
        self._resolver = resolver
        self._renamed = {tuple(old.split(".")): tuple(new.split(".")) for old, new in renamed.items()}
        self._tops = {old[0] for old in self._renamed}
        self.words = Words({old[-1] for old in self._renamed})

    def follow(self, citation: Citation, is_run: bool) -> Followed | None:
        """The longest entry that starts the name counts. The tree's own module of that name stays."""
        level, parts = citation.name
        if level or parts[0] not in self._tops or resolved(self._resolver, citation):
            return None
        for length in range(len(parts), 0, -1):
            if new := self._renamed.get(parts[:length]):
                reason = f"{'.'.join(parts[:length])} is now {'.'.join(new)}"
                return Followed(new + parts[length:], len(new), new != parts[:length], reason)
        return Followed(parts, max(citation.path_length, 1), False)

    def is_exported(self, path: str, name: str) -> bool:
        """Any other file that spells both may reach the variable, which is then best kept."""
        tree, module = self._resolver.tree, self._resolver.layout.name_of(path)[-1:]
        others = tree.search(patterns.any_of(module)) & tree.search(patterns.any_of([name]))
        return bool(others - {path})

    def has_entry(self, parts: tuple[str, ...]) -> bool:
        return parts in self._renamed


def rename_modules(
    draft: Draft, renamed: Mapping[str, str], mentions: bool = True, leave: Collection[str] = ()
) -> None:
    """`renamed` gives new dotted names by old ones. A package's entry covers its modules that have none."""
    tree = draft.move.old
    table = _Table(Resolver(tree), renamed)
    for path in sorted(tree.search(patterns.any_of(table.words.all)).difference(leave)):
        holder = Holder(tree, path, table.words, is_whole=False, spans=None)
        if holder.source:
            rewriter = CodeRewriter(draft, table, holder, holder.source)
            rewriter.follow_imports()
            rewriter.write_imports()
        if mentions:
            follow_examples(draft, table, holder)
            _follow_dotted_names(draft, table, holder)


def _follow_dotted_names(draft: Draft, table: _Table, holder: Holder) -> None:
    """Nothing shows what the modules define, so a name must be an entry, or not end like a file or a host."""
    for dotted in holder.dotted_names:
        parts = dotted.chain.parts
        is_likely = table.has_entry(parts) or not ends_like_a_file_or_host(dotted.chain)
        if is_likely or dotted.evidence >= Evidence.OBJECT:
            citation = Citation(holder.path, dotted.span, dotted.name, 1)
            follow_dotted_name(draft, table, citation, dotted, holder.is_run(dotted))
