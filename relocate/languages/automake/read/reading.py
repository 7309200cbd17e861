"""The Automake build of a tree."""

from functools import cache, partial

from relocate.languages.automake.read.configure import Configuration, read_configuration
from relocate.languages.automake.read.makefile import AutomakeModel, MakefileReader, add_distributed_files
from relocate.languages.make.read.running import configure_script
from relocate.traced.reading import TracedReading


class AutomakeReading(TracedReading[AutomakeModel]):
    def evaluate(self) -> AutomakeModel:
        model = AutomakeModel(self.tree)
        configuration = cache(partial(read_configuration, model))
        for path in self.files_called("configure.ac", "configure.in"):
            configuration(path)
        for path in sorted(
            self.files_called("Makefile.am", "GNUmakefile.am"), key=lambda path: path.count("/")
        ):
            if path not in model.files_read:
                script = configure_script(self.tree, path)
                MakefileReader(model, path, configuration(script) if script else Configuration()).read()
        add_distributed_files(model)
        return model
