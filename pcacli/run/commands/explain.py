"""The explain command: gather all that there is to say of a fit, and have it rendered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pcacli.errors import Note, UsageError, counted, listing, naming_file
from pcacli.formats.suffixes import require_suffix, split_suffix
from pcacli.model.file import model_draft, write_model
from pcacli.model.model import Fit
from pcacli.options import DEFAULT_VARIANCE, ExplainOptions, TextFormat
from pcacli.pca import pitfalls, suggest
from pcacli.pca.method import EVERYTHING, Keep
from pcacli.pca.rows import Floats
from pcacli.pca.solution import Solution
from pcacli.report.explanation import LEADING, Explanation
from pcacli.report.render import Terminal, render, render_page, render_plot
from pcacli.run.batch import Command
from pcacli.run.commands.points import sample_points
from pcacli.run.job import Item, Job, Summary
from pcacli.run.prepare import Analysis, Needs, analyse, scaling_fact

_FORMATS: dict[str, TextFormat] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "json",
    ".jsonl": "json",  # each object is on one line
    ".ndjson": "json",
}


@dataclass(frozen=True)
class Request:
    options: ExplainOptions
    terminal: Terminal
    command_line: str
    one_of_several: bool = False

    @property
    def draws(self) -> bool:
        return bool(self.options.plot or self.options.report)


def explain_command(request: Request) -> Command:
    options = request.options
    require_suffix(options.report, [".html", ".htm"], "a page", "name it .html")
    suffix = "txt" if options.format == "text" else str(options.format)
    return Command(
        partial(explain, request),
        lambda _: suffix,
        partial(text_format, options.format),
        needs_out_dir=False,
        prints_text=True,
        side_outputs=(options.plot, options.report),
    )


def text_format(asked: TextFormat | None, path: str | None) -> TextFormat:
    """By --format or by the output's suffix, which must agree."""
    hint = "use .txt, .csv, .tsv or .json; --plot and --report write pictures and pages"
    require_suffix(path, _FORMATS, "an explanation", hint)
    suffix, _ = split_suffix(path)
    named = _FORMATS.get(suffix)
    if asked and named and asked != named:
        raise UsageError(f"--format {asked} does not go with {suffix}", "leave out one of them", file=path)
    return asked or named or "text"


def explain(request: Request, items: Sequence[Item], job: Job) -> Summary:
    options = request.options
    if job.writing.out_dir:
        raise UsageError("there is only one explanation here", "use -o instead of --out-dir")
    paths = (job.writing.output, options.plot, options.report)
    output, plot, page = (job.outputs.draft(path) if path else None for path in paths)
    explanation = _of_rows(request, items, job) if items else _of_saved_fit(request, job)
    if plot:
        plot.write(render_plot(explanation, plot.name))
    if page:
        page.write(render_page(explanation, request.command_line))
    if output:
        output.write(render(explanation, options, Terminal(), False).encode(errors="replace"))
        return Summary(explanation.file, explanation.facts, explanation.notes)
    text = render(explanation, options, request.terminal, request.one_of_several)
    return Summary(explanation.file, explanation.facts, explanation.notes, text)


def _of_saved_fit(request: Request, job: Job) -> Explanation:
    fit = job.saved
    if fit is None or job.models.model is None:
        raise UsageError("there is nothing to explain", "name a table, or a saved fit with --model")
    if request.options.color_by:
        raise UsageError("a saved fit holds no rows to colour", "name a table as well")
    if job.models.save_model:
        write_model(fit, model_draft(job.models.save_model, job.outputs))
    columns = fit.recipe.columns
    facts = [
        f"model: {job.models.model}, fitted on {counted(fit.model.scaling.count, 'row')}",
        f"analysed: {counted(len(columns), 'column')} ({listing(columns)})",
        scaling_fact(fit),
    ]
    return _explanation(job.models.model, facts, fit, fit.model, fit.k, request, job)


def _of_rows(request: Request, items: Sequence[Item], job: Job) -> Explanation:
    how = job.fitting
    is_limited = bool(how.components or how.variance)
    needs_kept = request.draws or request.options.loadings or job.models.save_model
    asked = Keep.asked(how) if needs_kept else Keep()
    keep = (
        EVERYTHING
        if request.options.loadings and not is_limited
        else replace(asked, count=max(asked.count, LEADING))
    )
    analysis = analyse(items, job, Needs(keep, whole_spectrum=True, rows_again=request.draws))
    fit, name = analysis.fit, analysis.opened.source.name
    model = analysis.fitted or fit.model
    shown = fit.k
    if analysis.fitted and (spectrum := model.spectrum) is not None:
        shown = min(
            (Keep.asked(how) if is_limited else EVERYTHING).among(spectrum, model.scaling.total_variance),
            len(spectrum),
        )
    explanation = _explanation(name, [], fit, model, shown, request, job)
    tally = analysis.tally
    with naming_file(name):
        if request.draws or tally is None:
            tally = sample_points(analysis, model, request.options, explanation)
        explanation.pitfalls += _counter_pitfalls(analysis)
    explanation.facts, explanation.notes = analysis.facts(tally), analysis.all_notes(tally)
    explanation.rows, explanation.rows_used = tally.rows, tally.used(fit.recipe.missing)
    if analysis.fitted is None:
        explanation.notes.append(Note("the components and their shares are the model's, not these rows' own"))
    return explanation


def _explanation(
    file: str, facts: list[str], fit: Fit, model: Solution, shown: int, request: Request, job: Job
) -> Explanation:
    spectrum, view, share = model.spectrum, fit.recipe.view, job.fitting.variance or DEFAULT_VARIANCE
    return Explanation(
        file=file,
        facts=facts,
        rows=fit.rows,
        rows_used=model.scaling.count,
        columns=fit.recipe.columns,
        labels=fit.recipe.labels,
        model=model,
        spectrum=model.eigenvalues if spectrum is None else spectrum,
        shown=shown,
        share=share,
        suggested=_suggested(model, spectrum, share, request.options.parallel),
        pitfalls=[] if view else _pitfalls(model, fit.recipe.columns),
        picture_shape=view.shape
        if view and view.sample == "picture" and len(model.scaling.mean) == np.prod(view.shape)
        else None,
    )


def _suggested(
    model: Solution, spectrum: Floats | None, share: float, parallel: bool
) -> dict[str, int | None]:
    scaling = model.scaling
    if spectrum is None:  # a saved fit of a table so large that only the leading eigenvalues were found
        k = Keep(share=share).among(model.eigenvalues, scaling.total_variance)
        return {
            "variance": k if k <= model.k else None,
            **dict.fromkeys(["kaiser", "elbow", *["parallel"] * parallel]),
        }
    return {
        "variance": suggest.by_variance(spectrum, scaling, share),
        "kaiser": suggest.by_kaiser(spectrum, scaling),
        "elbow": suggest.by_elbow(spectrum),
        **({"parallel": suggest.by_parallel_analysis(spectrum, scaling)} if parallel else {}),
    }


def _pitfalls(model: Solution, columns: Sequence[str]) -> list[str]:
    found = []
    if (column := pitfalls.dominant_column(model.scaling)) is not None:
        share = model.scaling.variances[column] / model.scaling.total_variance
        found.append(
            f"'{columns[column]}' alone holds {share:.1%} of the variance, so PC1 is little else. "
            "If the units differ, use --scale std."
        )
    if pairs := pitfalls.duplicate_columns(model):
        named = listing([f"'{columns[first]}' and '{columns[second]}'" for first, second in pairs], 3)
        found.append(f"Duplicate columns, perhaps in other units, count twice: {named}. See --exclude.")
    return found


def _counter_pitfalls(analysis: Analysis) -> list[str]:
    if analysis.fitted is None or analysis.opened.view:
        return []
    read, analysed = analysis.data.roles.numbers, analysis.fit.recipe.columns
    names = [read[index] for index in pitfalls.counters(analysis.data.first_block().values[:1000])[:3]]
    return [
        f"'{name}' goes up by one on each row, like a row counter. Carry it with --label '{name}'."
        for name in names
        if name in analysed
    ]
