"""Rewrites the imports of a piece of code, with the uses of the variables that they bind."""

from collections import defaultdict

from relocate.core.codes import Code as FindingCode
from relocate.core.draft import Draft
from relocate.core.plan import EditKind, Severity
from relocate.languages.python import files
from relocate.languages.python.read.holders import Citation, Holder
from relocate.languages.python.rewrite import statements
from relocate.languages.python.rewrite.renaming import Followed, Renaming, respell
from relocate.languages.python.rewrite.statements import Wanted
from relocate.languages.python.syntax.code import Code
from relocate.languages.python.syntax.imports import Alias, Import, Imported
from relocate.languages.python.syntax.lexer import Chain
from relocate.languages.python.syntax.variables import Variable


class CodeRewriter:
    def __init__(self, draft: Draft, renaming: Renaming, holder: Holder, code: Code) -> None:
        self._draft, self._renaming, self._holder, self._code = draft, renaming, holder, code
        self._path, self._is_run = holder.path, code is holder.source
        self._kind: EditKind = "import" if self._is_run else "mention"
        self._stale: dict[Imported, Followed] = {}
        # The imports that keep their old local name with `as`.
        self._keeping: set[Imported] = set()
        self._added: dict[Import, dict[Wanted, str]] = defaultdict(dict)
        # The names that this rewriting brings in, and the module that each stands for.
        self._new_names: dict[str, tuple[str, ...]] = {}

    def follow_imports(self) -> None:
        for imported in self._holder.imports(self._code):
            followed = self._follow(Citation.of_import(self._path, imported))
            if (
                followed
                and followed.is_stale
                and not self._draft.is_ignored(self._path, imported.statement.start)
            ):
                self._stale[imported] = followed
        changes_a_local = any(
            each.binds_top or each.alias.name.parts[-1:] != followed.parts[-1:]
            for each, followed in self._stale.items()
        )
        if changes_a_local or self._holder.has_uses(self._code):
            for variable in [variable for variable in self._code.variables if variable.imports]:
                if all(imported.binds_top for imported in variable.imports):
                    self._follow_top(variable)
                else:
                    self._follow_named(variable)

    def _follow(self, citation: Citation) -> Followed | None:
        return self._renaming.follow(citation, self._is_run)

    def _follow_named(self, variable: Variable) -> None:
        """For a variable that holds what its import names."""
        local, reason = variable.name, ""
        renamed = {
            each: followed
            for each in variable.imports
            if not each.alias.as_name and (followed := self._stale.get(each)) and followed.parts[-1] != local
        }
        names = {followed.parts[-1]: followed for followed in renamed.values()}
        if len(renamed) == len(variable.imports) and len(names) == 1:
            ((name, followed),) = names.items()
            if not self._is_public(variable) and self._may_rename(variable, name, followed.parts):
                local, reason = name, followed.reason
        self._keeping.update(renamed if local == variable.name else ())
        for chain in (use.chain for use in variable.uses):
            if not (self._holder.wants(chain) and self._follow_attributes(variable, local, chain)):
                self.respell(chain, (local, *chain.parts[1:]), reason)

    def _follow_attributes(self, variable: Variable, local: str, chain: Chain) -> bool:
        """Returns whether the use reaches a module that has moved."""
        for imported in variable.imports if chain.parts[1:] else ():
            whole = self._follow(Citation.of_use(self._path, imported, chain))
            base = whole and self._follow(Citation.of_use(self._path, imported, chain.head))
            if whole and whole.is_stale and base:
                if whole.starts_with(base):
                    self.respell(chain, (local, *whole.parts[len(base.parts) :]), whole.reason)
                elif name := self.import_anew(imported.statement, variable, whole.module):
                    self.respell(chain, (name, *whole.parts[whole.depth :]), whole.reason)
                return True
        return False

    def import_anew(self, after: Import, beside: Variable, module: Followed) -> str | None:
        """Import a module for the uses of a variable that no longer leads to it. Returns its local name."""
        for name in (module.parts[-1], "_".join(module.parts[-2:])):
            known = beside.scope.lookup(name)
            if (
                known
                and self._holds(known, module)
                and self._code.variables.rivals(beside, name) in ([], [known])
            ):
                return name
            if self.is_free(beside, name, module.parts):
                self.add(
                    after, Wanted.from_package(module.written(), name * (name != module.parts[-1])), module
                )
                return name
        return None

    def _holds(self, variable: Variable, module: Followed) -> bool:
        found = (self._follow(Citation.of_import(self._path, each)) for each in variable.imports)
        is_same = [bool(each and each.parts == module.parts) for each in found]
        return is_same == [True] and not variable.is_assigned and not variable.imports[0].binds_top

    def add(self, after: Import, item: Wanted, module: Followed) -> None:
        self._added[after][item] = module.reason

    def _follow_top(self, variable: Variable) -> None:
        """For the `a` of `import a.b`. Its uses spell whole names, so only the first part must be bound."""
        was = [each.name.parts for each in variable.imports]
        now = [
            self._stale[each].parts if each in self._stale else each.name.parts for each in variable.imports
        ]
        taken = [
            parts[0]
            for parts in now
            if parts[0] != variable.name and not self._may_rename(variable, parts[0], parts[:1])
        ]
        if taken and all(len(parts) == 1 for parts in was):
            self._keeping.update(variable.imports)
            for chain in (use.chain for use in variable.uses):
                self._follow_attributes(variable, variable.name, chain)
            return
        if taken:
            self._give_up(variable, taken[0])
            return
        for chain in (use.chain for use in variable.uses if was != now or self._holder.wants(use.chain)):
            whole = self._follow(Citation.of_use(self._path, variable.imports[0], chain))
            if whole is None:
                continue
            module = whole.module.parts
            is_unbound = all(parts[0] != module[0] for parts in now)
            is_unloaded = _covers(was, module) and not _covers(now, module)
            if (
                is_unbound
                and module[0] != variable.name
                and not self.is_free(variable, module[0], module[:1])
            ):
                continue
            if is_unbound or is_unloaded:
                self.add(variable.imports[0].statement, Wanted(None, module), whole)
                now.append(module)
            self.respell(chain, whole.parts, whole.reason)

    def _give_up(self, variable: Variable, name: str) -> None:
        for imported in variable.imports:
            if followed := self._stale.pop(imported, None):
                problem = f"`{name}` is taken here or `{variable.name}` is used elsewhere"
                message = f"this must import {'.'.join(followed.parts)}, but {problem}; change it by hand"
                severity: Severity = "error" if self._is_run else "note"
                self._draft.report(
                    self._path, imported.statement.start, severity, FindingCode.IMPORT, message
                )

    def _is_public(self, variable: Variable) -> bool:
        """A package shows its users all that it imports."""
        return self._is_run and variable.scope.kind == "module" and files.is_init(self._path)

    def _may_rename(self, variable: Variable, name: str, module: tuple[str, ...]) -> bool:
        if variable.is_assigned or variable.scope.kind == "class":
            return False
        source = self._holder.source
        is_global = source is self._code and variable.scope.kind == "module"
        is_listed = source is not None and variable.name in (source.listed or ())
        if is_global and (is_listed or self._renaming.is_exported(self._path, variable.name)):
            return False
        return self.is_free(variable, name, module)

    def is_free(self, variable: Variable, name: str, module: tuple[str, ...]) -> bool:
        """Can the uses of a variable reach a module under this name? If so, the name is kept for it."""
        for rival in self._code.variables.rivals(variable, name):
            binds_the_same = all(each.binds_top and each not in self._stale for each in rival.imports)
            if rival.is_assigned or not rival.imports or not (module == (name,) and binds_the_same):
                return False
        return self._new_names.setdefault(name, module) == module

    def respell(self, chain: Chain, parts: tuple[str, ...], reason: str) -> None:
        respell(self._draft, self._path, chain, parts, self._kind, reason)

    def write_imports(self) -> bool:
        """Returns whether an import was added."""
        changed: dict[Import, dict[Alias, Wanted]] = defaultdict(dict)
        reasons = {statement: next(iter(items.values())) for statement, items in self._added.items()}
        for imported, followed in self._stale.items():
            changed[imported.statement][imported.alias] = self._wanted(imported, followed)
            reasons[imported.statement] = followed.reason
        for statement, reason in reasons.items():
            added = list(self._added.get(statement, ()))
            for start, end, new in statements.replacements(
                self._code.text, statement, changed[statement], added
            ):
                self._draft.replace(self._path, start, end, new, self._kind, reason or "a module has moved")
        return bool(self._added)

    def _wanted(self, imported: Imported, followed: Followed) -> Wanted:
        alias = imported.alias
        as_name = alias.local if imported in self._keeping else alias.as_name
        if imported.statement.source is None:
            return Wanted(None, followed.parts, as_name)
        if not alias.name.parts:
            return Wanted(followed.written(0), ())
        # `a as a` marks a re-export, and must not be made or unmade by accident.
        is_needless = as_name == followed.parts[-1] != alias.name.parts[-1] and not self._path.endswith(
            ".pyi"
        )
        return Wanted.from_package(followed.written(), "" if is_needless else as_name)


def _covers(imports: list[tuple[str, ...]], module: tuple[str, ...]) -> bool:
    return any(parts[: len(module)] == module for parts in imports)
