"""All that there is to say of a model, and of its rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pcacli.data.dataset import Dataset
from pcacli.data.tally import Tally
from pcacli.errors import Note, PcaError, UsageError, counted, listing, naming_file
from pcacli.model.model import Model
from pcacli.model.save import save_model
from pcacli.options import DEFAULT_VARIANCE, ExplainOptions, flag
from pcacli.pca.adequacy import Adequacy
from pcacli.pca.method import EVERYTHING, Keep
from pcacli.pca.moments import NARROW, measure
from pcacli.pca.solution import Solution
from pcacli.report.explanation import LEADING, Advice, Explanation
from pcacli.run.commands.explain.advice import advice_on, pitfalls_of
from pcacli.run.commands.explain.associations import associations_of
from pcacli.run.commands.explain.points import rows_to_show
from pcacli.run.commands.explain.recall import MOST_COMPONENTS, recall_for
from pcacli.run.facts import columns_fact, facts_about, notes_about, scaling_fact
from pcacli.run.fit import Needs
from pcacli.run.job import Item, Job
from pcacli.run.pipeline import analyse, draft_for_save_model

_MOST_ASSOCIATED = 50  # components, unless more were asked for
_NEED_ROWS = ("color_by", "shape_by", "ellipses", "supplementary", "adequacy", "recall")


def of_saved_model(options: ExplainOptions, job: Job) -> Explanation:
    model = job.saved_model
    path = job.model_options.model
    if model is None or path is None:
        raise UsageError("there is nothing to explain", "name a table, or a saved fit with --model")
    asked = [flag(name) for name in _NEED_ROWS if getattr(options, name)]
    if options.figure == "scores":
        asked.append("--figure scores")
    if job.sheet:
        asked.append("--metadata")
    if asked:
        raise UsageError(f"a saved fit holds no rows, which {asked[0]} needs", "name a table as well")
    if model_file := draft_for_save_model(job):
        save_model(model, model_file)
    explanation = _of_model(path, model, options, job)
    explanation.pitfalls = pitfalls_of(model, explanation.solution, None)
    fitted_on = f"model: {path}, fitted on {counted(explanation.rows_used, 'row')}"
    explanation.facts = [fitted_on, columns_fact(model), scaling_fact(model)]
    return explanation


def of_rows(options: ExplainOptions, items: Sequence[Item], job: Job) -> Explanation:
    rows, model = analyse(items, job, _needs(options, job))
    is_fitted_now = job.saved_model is None
    explanation = _of_model(rows.source.name, model, options, job)
    with naming_file(rows.source.name):
        explanation.pitfalls = pitfalls_of(model, explanation.solution, rows if is_fitted_now else None)
        if options.adequacy:
            explanation.adequacy = _adequacy(rows, model)
        if options.recall:
            explanation.recall = recall_for(rows, model, explanation.solution, explanation.k, options.recall)
        if options.supplementary or rows.roles.joined:
            related = explanation.view.first(min(explanation.shown, max(explanation.k, _MOST_ASSOCIATED)))
            explanation.associations = associations_of(rows, related, options.supplementary)
        if options.draws:
            tally, explanation.shown_rows = rows_to_show(
                rows, replace(model, k=explanation.k), explanation, options
            )
        else:
            tally = rows.tally or rows.count(Tally.of, "reading")

    explanation.row_count = tally.row_count
    explanation.rows_used = (rows.tally or tally).used
    explanation.facts = facts_about(rows, model, tally)
    explanation.notes = notes_about(rows, model, tally)
    if model.rotate and explanation.k == 1:
        explanation.notes.append(Note("one component cannot be rotated; for more, give -k", warning=True))
    if not is_fitted_now:
        explanation.notes.append(Note("the components and their shares are the model's, not these rows' own"))
    return explanation


def _needs(options: ExplainOptions, job: Job) -> Needs:
    """The rules need the eigenvalues, but each vector has its cost."""
    asked = job.fit_options.keep
    relates = bool(options.supplementary or job.sheet)
    least = max(LEADING, *options.pcs, _MOST_ASSOCIATED if relates else 0)
    if options.recall:
        least = max(least, MOST_COMPONENTS, asked.least)
    keep = Keep(least)
    if job.model_options.save_model or job.fit_options.missing == "impute":
        keep = Keep(max(asked.least, least), asked.share)
    if options.loadings and not _is_limited(job) and options.format in ("csv", "tsv", "json"):
        keep = EVERYTHING
    shows_all = (
        options.loadings
        or options.draws
        or relates
        or job.fit_options.rotate
        or options.recall
        or options.format == "xlsx"
    )
    return Needs(
        keep,
        whole_spectrum=True,
        leading_will_do=options.format == "text" and not (options.draws or job.model_options.save_model),
        rows_again=options.draws or relates or bool(options.recall),
        supplementary=options.supplementary,
        weighted=True,
        described=partial(_components_described, options, job) if shows_all else None,
    )


def _of_model(file: str, model: Model, options: ExplainOptions, job: Job) -> Explanation:
    """All but what is to be said of the rows. A new fit has more components at hand than it describes."""
    solution = model.kept if job.saved_model else model.solution
    k = model.k if job.saved_model else _components_described(options, job, solution)
    is_every_one_listed = not (job.saved_model or _is_limited(job))
    return Explanation(
        file=file,
        row_count=model.row_count,
        rows_used=solution.scaling.count,
        columns=model.columns,
        labels=model.labels,
        solution=solution,
        k=k,
        rotated=model.kept if model.rotate else None,
        shown=len(solution.known_eigenvalues) if is_every_one_listed else k,
        advice=_advice(options, job, solution),
        picture_shape=_picture_shape(model, options),
    )


def _is_limited(job: Job) -> bool:
    return bool(job.fit_options.components or job.fit_options.variance)


def _advice(options: ExplainOptions, job: Job, solution: Solution) -> Advice:
    return advice_on(solution, job.fit_options.variance or DEFAULT_VARIANCE, options.parallel)


def _components_described(options: ExplainOptions, job: Job, solution: Solution) -> int:
    """As many as were asked for, or else as are advised."""
    if not _is_limited(job):
        return max(_advice(options, job, solution).k, 1)
    spectrum = solution.known_eigenvalues
    return min(job.fit_options.keep.among(spectrum, solution.scaling.total_variance), len(spectrum))


def _picture_shape(model: Model, options: ExplainOptions) -> tuple[int, int, int] | None:
    if options.pixels is None:
        return model.whole_geometry.shape_of_each_row if model.whole_geometry else None
    width, height = options.pixels
    channels, left_over = divmod(len(model.columns), width * height)
    if left_over or channels not in (1, 3):
        sizes = f"{width * height:,} columns, or three times as many, and {len(model.columns):,} are analysed"
        raise UsageError(f"--pixels {width}x{height} needs {sizes}", "carry any others with --label")
    return height, width, channels


def _adequacy(rows: Dataset, model: Model) -> Adequacy:
    width = len(model.columns)
    if model.solution.scaling.method.categories:
        raise UsageError(
            "--adequacy is for columns of numbers, and not for categories", "leave out one of them"
        )
    if not 2 <= width <= NARROW:
        raise PcaError(f"--adequacy takes 2 to {NARROW:,} columns, not {width:,}")
    moments = rows.moments or measure(rows)
    if moments.count <= width:
        raise PcaError(
            f"--adequacy needs more rows than columns, and there are {moments.count:,} for {width:,}"
        )
    if constant := [
        name for name, squares in zip(model.columns, moments.squares, strict=True) if not squares
    ]:
        raise PcaError(
            f"--adequacy has no value with a constant column: {listing(constant)}", "see --exclude"
        )
    return Adequacy.of(moments)
