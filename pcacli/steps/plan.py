"""Which steps the options ask for, and in what order."""

from collections.abc import Callable, Sequence

from pcacli.data.dataset import Dataset
from pcacli.errors import UsageError
from pcacli.options import FitOptions, Missing
from pcacli.pca.solution import Solution
from pcacli.steps import TRANSFORMS, step_class
from pcacli.steps.gaps import GapStep
from pcacli.steps.step import Step
from pcacli.system.validation import validate

type Learner = Callable[[Dataset, FitOptions], Step]


def steps_for(options: FitOptions) -> list[Learner]:
    """What learns each step of a fit."""
    steps = list(map(_transform, options.transform))
    if options.top:
        steps.append(step_class("top").learn)
    if options.categories:
        steps.append(step_class("categories").learn)
    missing = options.missing or "exclude"
    return _with_gap_step(steps, _gap_step_class(missing).learn, _is_first(missing, bool(options.categories)))


def replace_gap_step(steps: Sequence[Step], missing: Missing, solution: Solution) -> tuple[Step, ...]:
    """With this way of dealing with gaps, which takes what it needs from the solution."""
    (earlier,) = (step for step in steps if isinstance(step, GapStep))
    is_alike = earlier.missing == missing
    gap_step = earlier.for_solution(solution) if is_alike else _gap_step_class(missing).of(solution)
    return tuple(_in_place(steps, gap_step))


def are_in_order(steps: Sequence[Step]) -> bool:
    """Whether there is exactly one step for gaps, and it and any categories stand as a fit would put them."""
    gap_steps = [step for step in steps if isinstance(step, GapStep)]
    if len(gap_steps) != 1 or any(step.level_counts for step in steps[:-2]):
        return False
    return list(steps) == _in_place(steps, gap_steps[0])


def _transform(text: str) -> Learner:
    """From a name, or one with arguments such as savgol:11:2:1."""
    name, *given = text.lower().split(":")
    if name not in TRANSFORMS:
        choices = ", ".join(entry.spelling for entry in TRANSFORMS.values())
        raise UsageError(f"--transform has no step {text!r}", f"the steps are {choices}")
    kind = step_class(name)
    if not (kind.arguments or given):
        return kind.learn
    try:
        if len(given) > len(kind.arguments):
            raise ValueError("it has too many parts")
        step = validate(kind, dict(zip(kind.arguments, given, strict=False)))
    except ValueError as error:
        raise UsageError(f"--transform {text}: {error}", f"write {TRANSFORMS[name].spelling}") from None
    return lambda rows, options: step


def _gap_step_class(missing: Missing) -> type[GapStep]:
    return step_class(f"missing-{missing}")


def _in_place(steps: Sequence[Step], gap_step: GapStep) -> list[Step]:
    others = [step for step in steps if not isinstance(step, GapStep)]
    has_categories = any(step.level_counts for step in others)
    return _with_gap_step(others, gap_step, _is_first(gap_step.missing, has_categories))


def _is_first(missing: Missing, has_categories: bool) -> bool:
    """A gap is refused in any column that is read, but filled or left out only among those analysed."""
    return missing == "error" and not has_categories


def _with_gap_step[Either](steps: list[Either], gap_step: Either, is_first: bool) -> list[Either]:
    return [gap_step, *steps] if is_first else [*steps, gap_step]
