"""--update: tell whether an output was made from these very inputs, in this very way."""

import os
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b

from pcacli.errors import UsageError
from pcacli.formats import companions_of
from pcacli.run.command import Command
from pcacli.run.job import Item, Job
from pcacli.run.paths import output_paths
from pcacli.system.protection import is_stream
from pcacli.system.signatures import Recipe, recipe_of
from pcacli.version import VERSION


class Recipes:
    """For one command with its options. Files are told by size, times and identity, without being read."""

    def __init__(self, command: Command, job: Job) -> None:
        self._is_asked = job.write_options.update
        writing = replace(job.write_options, output=None, out_dir=None, to=None, quiet=False, update=False)
        options = job.read_options, job.fit_options, writing, job.run_options.combine
        self._how = repr((VERSION, command.settings, options))
        self._files = [path for path in (job.model_options.model, job.read_options.metadata) if path]

    def of(self, items: Sequence[Item]) -> Recipe | None:
        """To be taken before the inputs are read. What comes from a pipe has none."""
        paths = [*self._files, *(path for item in items for path in (item.path, *companions_of(item.path)))]
        if any(map(is_stream, paths)):
            return None
        try:
            files = [
                (own.st_size, own.st_mtime_ns, own.st_ctime_ns, own.st_ino) for own in map(os.stat, paths)
            ]
        except OSError:  # reported when the file's turn comes
            return None
        labels = [(item.name if len(items) > 1 else "", item.keys) for item in items]
        digest = blake2b(ascii((self._how, files, labels)).encode(), digest_size=16)
        return Recipe(digest.hexdigest(), is_needed=self._is_asked)

    def passes_over(self, recipe: Recipe | None, outputs: Sequence[str | None]) -> bool:
        if not self._is_asked:
            return False
        if not all(path and not is_stream(path) for path in outputs):
            raise UsageError("--update needs a file for each input to compare with", "give -o or --out-dir")
        return recipe is not None and all(recipe_of(path) == recipe.digest for path in outputs if path)


def outputs_of_one_run(command: Command, items: Sequence[Item], job: Job) -> list[str | None]:
    """None for one that cannot be named beforehand."""
    options = job.write_options
    further = [path for path in (job.model_options.save_model, *command.further_outputs) if path]
    is_beside_input = not (options.output or command.needs_out_dir or command.prints_text)
    if (options.out_dir and not command.splits) or is_beside_input:
        return [
            *output_paths(items, options.out_dir, lambda item: options.to or command.suffix(item)),
            *further,
        ]
    return [options.output, *further]
