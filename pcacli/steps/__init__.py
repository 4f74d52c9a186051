"""The list of steps. It loads none until one is asked for, so that --help can name them without numpy."""

from importlib import import_module
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """Where to find a step."""

    name: str  # in a model's file, and with _ for - the name of the step's own file
    class_name: str
    transform_help: str = ""  # with this, --transform offers it
    arguments: str = ""

    @property
    def spelling(self) -> str:
        return self.name + self.arguments


STEPS = (
    Entry("log1p", "Log1p", transform_help="take log(1+x)"),
    Entry("total", "Total", transform_help="scale each row to sum N", arguments=":N"),
    Entry("cpm", "Cpm", transform_help="scale each row to sum a million"),
    Entry("median-ratio", "MedianRatio", transform_help="divide each row by its size factor"),
    Entry("clr", "Clr", transform_help="centred log-ratio, after adding C", arguments="[:C]"),
    Entry("snv", "Snv", transform_help="standardise each row"),
    Entry("msc", "Msc", transform_help="take out each row's offset and slope"),
    Entry("savgol", "Savgol", transform_help="smooth by window, degree and derivative", arguments=":W:P:D"),
    Entry("unit", "Unit", transform_help="scale each row to length 1"),
    Entry("top", "Top"),
    Entry("categories", "Categories"),
    Entry("missing-error", "RefuseGaps"),
    Entry("missing-exclude", "ExcludeIncomplete"),
    Entry("missing-mean", "FillWithMeans"),
    Entry("missing-impute", "Impute"),
)
TRANSFORMS = {entry.name: entry for entry in STEPS if entry.transform_help}


def step_class(name: str) -> Any:
    """The subclass of `Step` that has this name, or None."""
    for entry in STEPS:
        if entry.name == name:
            module = import_module(f"pcacli.steps.{name.replace('-', '_')}")
            return getattr(module, entry.class_name)
    return None
