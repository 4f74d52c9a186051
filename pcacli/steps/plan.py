"""Which steps the options ask for, and in what order."""

from collections.abc import Sequence

from pcacli.errors import UsageError
from pcacli.options import FitOptions, Missing
from pcacli.pca.solution import Solution
from pcacli.steps import TRANSFORMS, step_class
from pcacli.steps.gaps import GapStep
from pcacli.steps.step import Step


def steps_for(options: FitOptions) -> list[type[Step]]:
    """The steps that a fit is to learn."""
    steps = []
    if options.transform is not None:
        if options.transform not in tuple(TRANSFORMS):
            choices = " or ".join(map(repr, TRANSFORMS))
            raise UsageError(f"--transform must be {choices}, not {options.transform!r}")
        steps.append(step_class(options.transform))
    if options.top:
        steps.append(step_class("top"))
    missing = options.missing or "exclude"
    return _with_gap_step(steps, missing, _gap_step_class(missing))


def replace_gap_step(steps: Sequence[Step], missing: Missing, solution: Solution) -> tuple[Step, ...]:
    """With this way of dealing with gaps, which takes what it needs from the solution."""
    gap_step = _gap_step_class(missing).of(solution)
    return tuple(_with_gap_step(_other_steps(steps), missing, gap_step))


def has_gap_step_in_place(steps: Sequence[Step]) -> bool:
    """Whether there is exactly one, and it stands where a fit would have put it."""
    gap_steps = [step for step in steps if isinstance(step, GapStep)]
    if len(gap_steps) != 1:
        return False
    return list(steps) == _with_gap_step(_other_steps(steps), gap_steps[0].missing, gap_steps[0])


def _gap_step_class(missing: Missing) -> type[GapStep]:
    return step_class(f"missing-{missing}")


def _other_steps(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if not isinstance(step, GapStep)]


def _with_gap_step[StepOrClass](
    steps: list[StepOrClass], missing: Missing, gap_step: StepOrClass
) -> list[StepOrClass]:
    """A gap is refused in any column that is read, but filled or left out only among those analysed."""
    if missing == "error":
        return [gap_step, *steps]
    return [*steps, gap_step]
