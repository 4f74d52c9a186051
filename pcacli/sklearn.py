"""`pcacli.sklearn.PCA`: the fit as a scikit-learn transformer. It needs the extra `sklearn`."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from pcacli.errors import PcaError
from pcacli.library.api import fit
from pcacli.library.given import is_of_pandas

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import _check_feature_names_in, check_array, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("pcacli.sklearn needs the sklearn extra: pip install '.[sklearn]'") from error

_FLOATS = (np.float64, np.float32)


class DataError(PcaError, ValueError):
    """scikit-learn expects a ValueError."""


class PCA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Takes the options of `pcacli.fit`, with `n_components` for `components`; a share stands for `variance`.

    Unlike scikit-learn's own, it standardises the columns unless `scale="none"`. Every column is analysed,
    whatever its name. After `fit`, `model_` is the `pcacli.PCA`.
    """

    def __init__(
        self,
        n_components: float | None = None,
        *,
        variance: float | None = None,
        scale: str = "std",
        no_center: bool = False,
        ddof: int = 1,
        whiten: bool = False,
        rotate: str | None = None,
        robust: bool = False,
        weights: str | None = None,
        transform: Any = None,
        top: int | None = None,
        categories: Any = None,
        missing: str | None = None,
        suspects: str | None = None,
    ) -> None:
        self.n_components = n_components
        self.variance = variance
        self.scale = scale
        self.no_center = no_center
        self.ddof = ddof
        self.whiten = whiten
        self.rotate = rotate
        self.robust = robust
        self.weights = weights
        self._transform_steps = transform  # under its own name it would hide the method
        self.top = top
        self.categories = categories
        self.missing = missing
        self.suspects = suspects

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep=False) | {"transform": self._transform_steps}

    def set_params(self, **params: Any) -> Self:
        self._transform_steps = params.pop("transform", self._transform_steps)
        return super().set_params(**params)

    def fit(self, X: Any, y: Any = None) -> Self:
        options = self.get_params()
        count = options.pop("n_components")
        if isinstance(count, Real) and not isinstance(count, Integral):
            options["variance"] = count
            count = None
        rows = self._checked(X, is_fit=True)
        with _as_value_error():
            model = fit(rows, count, columns="*" if self._goes_by_name else None, **options)
        self.model_ = model
        self.components_ = model.components
        self.explained_variance_ = model.eigenvalues
        self.explained_variance_ratio_ = model.variance_ratio
        self.mean_ = model.mean
        self.scale_ = model.scale
        self.n_components_ = len(model.eigenvalues)
        return self

    def transform(self, X: Any) -> Any:
        """A row of scores for each row, whatever the others hold; NaN where it is incomplete."""
        check_is_fitted(self)
        rows = self._checked(X, is_fit=False)
        with _as_value_error():
            scores = self.model_.project(rows, suspects="keep")
        if self._goes_by_name:
            return scores.iloc[:, -self.n_components_ :].to_numpy()
        return scores.astype(rows.dtype, copy=False)

    def inverse_transform(self, X: Any) -> Any:
        check_is_fitted(self)
        scores = check_array(X, dtype=_FLOATS, ensure_all_finite="allow-nan")
        with _as_value_error():
            return self.model_.reconstruct(scores, dtype=scores.dtype)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        prefix = "RC" if self.rotate else "PC"
        return np.array([f"{prefix}{number}" for number in range(1, self.n_components_ + 1)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.missing != "error"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _goes_by_name(self) -> bool:
        return bool(self.weights or self.categories)

    def _checked(self, X: Any, is_fit: bool) -> Any:
        if self.suspects == "drop":
            raise ValueError("suspects='drop' may leave rows out, which a transformer must not")
        if not self._goes_by_name:
            return validate_data(
                self,
                X,
                reset=is_fit,
                dtype=_FLOATS,
                accept_sparse="csr",
                ensure_all_finite=True if self.missing == "error" else "allow-nan",
                ensure_min_samples=2 if is_fit else 1,
            )
        if not is_of_pandas(X):
            raise ValueError("weights and categories name columns, so they need a pandas DataFrame")
        return validate_data(self, X, reset=is_fit, skip_check_array=True)


@contextmanager
def _as_value_error() -> Iterator[None]:
    try:
        yield
    except PcaError as error:
        message = f"{error.message}; {error.hint}" if error.hint else error.message
        raise DataError(message, error.hint, line=error.line, column=error.column) from error
