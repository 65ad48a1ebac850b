"""Estimators pickled by version 0.1.0, each with some rows and what that version said of them."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.mark.parametrize("name", ["full", "tied", "diag", "spherical", "counts"])
def test_a_pickled_estimator_predicts_as_it_did(name):
    stored = pickle.loads((Path(__file__).parent / "estimators-0.1.0.pickle").read_bytes())[name]
    model, rows = stored["model"], stored["rows"]
    for method in ("score_samples", "predict_proba", "predict", "bic"):
        np.testing.assert_allclose(getattr(model, method)(rows), stored[method], rtol=1e-10, atol=1e-200)
    assert model.sample(5)[0].shape == (5, rows.shape[1])
    assert clone(model).get_params() == model.get_params()
