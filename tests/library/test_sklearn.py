"""pcacli.sklearn.PCA"""

import pickle

import numpy as np
import pytest
from sklearn import decomposition
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import close, measured, svd

import pcacli
from pcacli.sklearn import PCA

FRAME = measured(80, 6)


@pytest.mark.filterwarnings("ignore::pcacli.PcaWarning")
@parametrize_with_checks([PCA(), PCA(2, scale="none", whiten=True, missing="error")])
def test_its_own_checks(estimator, check):
    check(estimator)


def test_unscaled_it_is_their_pca():
    ours = PCA(3, scale="none").fit(FRAME)
    theirs = decomposition.PCA(3).fit(FRAME)
    for name in ("components_", "explained_variance_", "explained_variance_ratio_", "mean_"):
        close(getattr(ours, name), getattr(theirs, name))
    scores = ours.transform(FRAME)
    close(scores, theirs.transform(FRAME))
    close(ours.inverse_transform(scores), theirs.inverse_transform(scores))
    assert PCA(0.9, scale="none").fit(FRAME).n_components_ == decomposition.PCA(0.9).fit(FRAME).n_components_


def test_transform_is_an_option_and_a_method():
    model = clone(PCA(2).set_params(transform="log1p")).set_output(transform="pandas")
    assert "transform='log1p'" in repr(model)
    named = FRAME.rename(columns={"c0": "id"})
    scores = pickle.loads(pickle.dumps(model.fit(named))).transform(named)
    assert scores.columns.tolist() == ["PC1", "PC2"]
    close(scores, svd(np.log1p(FRAME)).scores[:, :2])


def test_options_that_name_columns():
    mixed = FRAME.assign(kind=list("ab") * 40, w=np.arange(80) % 3 + 1)
    expected = pcacli.fit(mixed, 2, categories="kind", weights="w").project(mixed)
    close(PCA(2, categories="kind", weights="w").fit_transform(mixed), expected[["PC1", "PC2"]])


def test_in_a_search():
    pipeline = make_pipeline(PCA(), LinearRegression())
    search = GridSearchCV(pipeline, {"pca__n_components": [1, 6]}).fit(FRAME, FRAME.c0 - FRAME.c1)
    assert search.best_params_ == {"pca__n_components": 6}
