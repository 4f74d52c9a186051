"""Bring a model's file of version 1 up to version 2. Nothing else knows of version 1."""

from typing import Any


def from_version_1(document: dict[str, Any]) -> dict[str, Any]:
    """It only moves things about. The result is checked like any other file."""
    rest = {"gap_share": None, "grouped": [], **document}  # 0.1.0 wrote neither
    names = rest.pop("columns")
    steps = _steps(rest.pop("transform"), rest.pop("missing"), list(rest["inputs"]), names)
    view = rest.pop("view")
    columns = zip(
        names,
        rest.pop("means"),
        rest.pop("scales"),
        rest.pop("variances"),
        zip(*rest.pop("components"), strict=True),
        strict=True,
    )
    return {
        **rest,
        "version": 2,
        "steps": steps,
        "geometry": None if view is None else {"format": "picture", **view},
        "columns": [
            {"name": name, "mean": mean, "scale": scale, "variance": variance, "components": components}
            for name, mean, scale, variance, components in columns
        ],
    }


def _steps(
    transform: str | None, missing: str, inputs: list[str], columns: list[str]
) -> list[dict[str, Any]]:
    steps: list[dict[str, Any]] = []
    if missing == "error":
        steps.append({"name": "missing-error"})
    if transform is not None:
        steps.append({"name": transform})
    if inputs != columns:  # elsewhere --top left no trace but fewer inputs
        steps.append({"name": "top", "columns": columns})
    if missing != "error":
        steps.append({"name": f"missing-{missing}"})
    return steps
