"""pcacli's start-up and parsing, with nothing fitted or written. Usage: TABLE"""

from pcacli.__main__ import prepare_process


def parse_only(path: str) -> None:
    from pcacli.api.data.dataset import Dataset
    from pcacli.api.data.sources import open_items
    from pcacli.api.job import Item, Job
    from pcacli.tables.roles import choose_roles

    opened = open_items([Item(path, path)], Job())
    list(Dataset(opened.source, choose_roles(opened.source, opened.reading)).map(lambda block: None, ""))


if __name__ == "__main__":
    prepare_process()
    import typer

    typer.run(parse_only)
