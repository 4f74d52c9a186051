"""The explain command: gather all that there is to say of a model, and have it rendered."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from pcacli.data.dataset import Dataset
from pcacli.data.tally import Tally
from pcacli.errors import Note, UsageError, counted, naming_file
from pcacli.formats import require_suffix
from pcacli.model.model import Model
from pcacli.model.save import save_model
from pcacli.options import DEFAULT_VARIANCE, ExplainOptions, TextFormat
from pcacli.pca.method import EVERYTHING, Keep
from pcacli.pca.solution import Solution
from pcacli.report.explanation import LEADING, Explanation
from pcacli.report.render import Terminal, render, render_page, render_plot
from pcacli.run.command import Command
from pcacli.run.commands.advice import counter_pitfalls, pitfalls_of, suggested_counts
from pcacli.run.commands.points import rows_to_show
from pcacli.run.facts import columns_fact, facts_about, notes_about, scaling_fact
from pcacli.run.fit import Needs
from pcacli.run.job import Item, Job, Summary
from pcacli.run.pipeline import analyse, draft_for_save_model
from pcacli.system.compression import split_suffix

_TEXT_FORMATS: dict[str, TextFormat] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "json",
    ".jsonl": "json",  # each object is on one line
    ".ndjson": "json",
}


class Audience(NamedTuple):
    """What the command line knows of where an explanation will be read."""

    terminal: Terminal
    command_line: str
    is_one_of_several: bool


def explain_command(options: ExplainOptions, audience: Audience) -> Command:
    require_suffix(options.report, [".html", ".htm"], "a page", "name it .html")
    suffix = "txt" if options.format == "text" else str(options.format)
    return Command(
        run=partial(explain, options, audience),
        suffix=lambda _: suffix,
        require_format=partial(text_format, options.format),
        needs_out_dir=False,
        prints_text=True,
        has_header_line=options.format in ("csv", "tsv"),
        side_outputs=(options.plot, options.report),
    )


def text_format(asked: TextFormat | None, path: str | None) -> TextFormat:
    """By --format or by the output's suffix, which must agree."""
    hint = "use .txt, .csv, .tsv or .json; --plot and --report write pictures and pages"
    require_suffix(path, _TEXT_FORMATS, "an explanation", hint)
    suffix, _ = split_suffix(path)
    named = _TEXT_FORMATS.get(suffix)
    if asked and named and asked != named:
        raise UsageError(f"--format {asked} does not go with {suffix}", "leave out one of them", file=path)
    return asked or named or "text"


def explain(options: ExplainOptions, audience: Audience, items: Sequence[Item], job: Job) -> Summary:
    if job.write_options.out_dir:
        raise UsageError("there is only one explanation here", "use -o instead of --out-dir")
    paths = (job.write_options.output, options.plot, options.report)
    output, plot, page = (job.outputs.draft(path) if path else None for path in paths)
    explanation = _of_rows(options, items, job) if items else _of_saved_model(options, job)

    summary = Summary(explanation.file, explanation.facts, explanation.notes)
    if plot:
        plot.write(render_plot(explanation, plot.name))
    if page:
        page.write(render_page(explanation, audience.command_line))
    if output:
        output.write(render(explanation, options, Terminal(), with_file=False).encode(errors="replace"))
    else:
        summary.text = render(explanation, options, audience.terminal, audience.is_one_of_several)
    return summary


def _of_saved_model(options: ExplainOptions, job: Job) -> Explanation:
    model = job.saved_model
    path = job.model_options.model
    if model is None or path is None:
        raise UsageError("there is nothing to explain", "name a table, or a saved fit with --model")
    if options.color_by:
        raise UsageError("a saved fit holds no rows to colour", "name a table as well")
    if model_file := draft_for_save_model(job):
        save_model(model, model_file)
    explanation = _of_model(path, model, options, job)
    fitted_on = f"model: {path}, fitted on {counted(explanation.rows_used, 'row')}"
    explanation.facts = [fitted_on, columns_fact(model), scaling_fact(model)]
    return explanation


def _of_rows(options: ExplainOptions, items: Sequence[Item], job: Job) -> Explanation:
    needs = Needs(_components_needed(options, job), whole_spectrum=True, rows_again=options.draws)
    rows, model = analyse(items, job, needs)
    is_fitted_now = job.saved_model is None
    explanation = _of_model(rows.source.name, model, options, job)
    with naming_file(rows.source.name):
        if options.draws:
            tally, explanation.shown_rows = rows_to_show(rows, model, explanation.solution, options)
        else:
            tally = rows.tally or _count_rows(rows)
        if is_fitted_now:
            explanation.pitfalls += counter_pitfalls(rows, model)

    explanation.row_count = tally.row_count
    explanation.rows_used = tally.used
    explanation.facts = facts_about(rows, model, tally)
    explanation.notes = notes_about(rows, model, tally)
    if not is_fitted_now:
        explanation.notes.append(Note("the components and their shares are the model's, not these rows' own"))
    return explanation


def _of_model(file: str, model: Model, options: ExplainOptions, job: Job) -> Explanation:
    """All but what is to be said of the rows. A new fit shows more components than it keeps."""
    solution = model.kept if job.saved_model else model.solution
    wanted_share = job.fit_options.variance or DEFAULT_VARIANCE
    geometry = model.whole_geometry
    return Explanation(
        file=file,
        row_count=model.row_count,
        rows_used=solution.scaling.count,
        columns=model.columns,
        labels=model.labels,
        solution=solution,
        shown=_components_shown(model, solution, job),
        wanted_share=wanted_share,
        suggested=suggested_counts(solution, wanted_share, options.parallel),
        pitfalls=pitfalls_of(model, solution),
        picture_shape=geometry.shape_of_each_row if geometry else None,
    )


def _is_limited(job: Job) -> bool:
    return bool(job.fit_options.components or job.fit_options.variance)


def _components_needed(options: ExplainOptions, job: Job) -> Keep:
    """Every eigenvalue is found anyway, but each vector has its cost."""
    if options.loadings and not _is_limited(job):
        return EVERYTHING
    if options.draws or options.loadings or job.model_options.save_model:
        asked = job.fit_options.keep
        return Keep(max(asked.least, LEADING), asked.share)
    return Keep(LEADING)


def _components_shown(model: Model, solution: Solution, job: Job) -> int:
    spectrum = solution.spectrum
    if job.saved_model or spectrum is None:
        return model.k
    if not _is_limited(job):
        return len(spectrum)
    return min(job.fit_options.keep.among(spectrum, solution.scaling.total_variance), len(spectrum))


def _count_rows(rows: Dataset) -> Tally:
    total = Tally()
    for tally in rows.map(Tally.of, "reading"):
        total.add(tally)
    return total
