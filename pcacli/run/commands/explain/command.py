"""The explain command: have an explanation gathered, and rendered in each form that was asked for."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from pcacli.errors import UsageError
from pcacli.formats import require_suffix
from pcacli.options import ExplainOptions, TextFormat
from pcacli.report.render import Terminal, render, render_page, render_plot, write_workbook
from pcacli.run.command import Command
from pcacli.run.commands.explain.gather import of_rows, of_saved_model
from pcacli.run.job import Item, Job, Summary
from pcacli.system.compression import split_suffix

_FORMATS: dict[str, TextFormat] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "json",
    ".jsonl": "json",  # each object is on one line
    ".ndjson": "json",
    ".xlsx": "xlsx",
}


class Audience(NamedTuple):
    """What the command line knows of where an explanation will be read."""

    terminal: Terminal
    arguments: Sequence[str]
    inputs: Sequence[str]
    is_one_of_several: bool


def explain_command(options: ExplainOptions, audience: Audience, job: Job) -> Command:
    require_suffix(options.report, [".html", ".htm"], "a page", "name it .html")
    _require_room(options, audience, job)
    suffix = "txt" if options.format == "text" else str(options.format)
    return Command(
        run=partial(explain, options, audience),
        settings=options,
        suffix=lambda _: suffix,
        require_format=partial(text_format, options.format),
        needs_out_dir=False,
        prints_text=True,
        has_header_line=options.format in ("csv", "tsv"),
        side_outputs=(options.plot, options.report),
    )


def text_format(asked: TextFormat | None, path: str | None) -> TextFormat:
    """By --format or by the output's suffix, which must agree."""
    hint = "use .txt, .csv, .tsv, .json or .xlsx; --plot and --report write pictures and pages"
    require_suffix(path, _FORMATS, "an explanation", hint)
    suffix, _ = split_suffix(path)
    named = _FORMATS.get(suffix)
    if asked and named and asked != named:
        raise UsageError(f"--format {asked} does not go with {suffix}", "leave out one of them", file=path)
    return asked or named or "text"


def explain(options: ExplainOptions, audience: Audience, items: Sequence[Item], job: Job) -> Summary:
    if job.write_options.out_dir:
        raise UsageError("there is only one explanation here", "use -o instead of --out-dir")
    paths = (job.write_options.output, options.plot, options.report)
    output, plot, page = (job.outputs.draft(path) if path else None for path in paths)
    explanation = of_rows(options, items, job) if items else of_saved_model(options, job)

    summary = Summary(explanation.file, explanation.facts, explanation.notes)
    files = [*audience.inputs, *(item.path for item in items), *paths, job.read_options.metadata]
    named = list(filter(None, [*files, *vars(job.model_options).values()]))
    if plot:
        plot.write(render_plot(explanation, options, plot.name))
    if page:
        page.write(render_page(explanation, options, audience.arguments, named))
    if output and options.format == "xlsx":
        with output.open() as stream:
            write_workbook(explanation, options, named, stream)
    elif output:
        output.write(render(explanation, options, Terminal(), with_file=False).encode(errors="replace"))
    else:
        summary.text = render(explanation, options, audience.terminal, audience.is_one_of_several)
    return summary


def _require_room(options: ExplainOptions, audience: Audience, job: Job) -> None:
    """For all that was asked for, in the format that was."""
    has_own_file = job.write_options.out_dir or (job.write_options.output and not audience.is_one_of_several)
    if options.format == "xlsx" and not has_own_file:
        raise UsageError(
            "a workbook needs a file of its own", "give -o for one input, or --out-dir for several"
        )
    if options.recall and job.fit_options.rotate:
        raise UsageError("--recall compares several k, and --rotate turns one", "leave out one of them")
    tables = [
        options.loadings,
        options.adequacy,
        options.supplementary,
        job.fit_options.rotate,
        options.recall,
    ]
    if options.format in ("csv", "tsv") and sum(map(bool, tables)) > 1:
        hint = "write .xlsx or .json, or ask for one table at a time"
        raise UsageError(f"{options.format.upper()} holds only one table", hint)
