"""The conventions as the planner uses them."""

from relocate.conventions import forwarding, guards
from relocate.conventions.namespaces import selection
from relocate.core.draft import Draft
from relocate.core.job import Job
from relocate.core.options import Options
from relocate.languages.cpp.read.reading import CppReading


class Conventions:
    def __init__(self, draft: Draft, options: Options) -> None:
        self._guards = guards.changing_guards(draft) if options.guards else []

    @property
    def search_words(self) -> list[str]:
        return [name for guard in self._guards for name in (guard.old, guard.new)]

    def follow(self, job: Job) -> dict[str, str]:
        """Rename guards and namespaces. Returns the namespaces that changed."""
        sources, options = job.old.reading(CppReading).sources, job.options
        guards.rename_guards(job.draft, sources, self._guards, job.holders)
        if not options.namespaces:
            selection.offer(job.draft, sources)
            return {}
        from relocate.conventions.namespaces.follow import follow_namespaces  # most runs need none of it

        return follow_namespaces(job.draft, sources, options.namespaces, options.namespaces_must_exist)

    def forwarding_headers(self, job: Job) -> dict[str, bytes]:
        roots = job.old.reading(CppReading).search_roots(job.names())
        return forwarding.forwarding_headers(
            job.move, roots, job.old.build.installed, job.result().build.installed
        )
