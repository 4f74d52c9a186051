"""pcacli's start-up and parsing, with nothing fitted or written. Usage: TABLE"""

import sys
from importlib import import_module

from pcacli.__main__ import prepare_process


def parse_only(path: str) -> None:
    from pcacli.data.dataset import Dataset
    from pcacli.data.roles import choose_roles
    from pcacli.data.suspects.watch import Watch
    from pcacli.run.job import Item, Job
    from pcacli.run.opening import open_inputs

    source = open_inputs([Item(path, path)], Job())
    list(Dataset.of(source, choose_roles(source), Watch()).map(lambda block: None, ""))


if __name__ == "__main__":
    prepare_process()
    import_module("pcacli.cli.app")
    parse_only(sys.argv[1])
