"""What the estimators for rows of counts share."""

import abc
import warnings

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import ClassifierTags, Tags

from simulations.arrays import Floats, Indices
from simulations.mixtures.data.rows import Data, Rows
from simulations.mixtures.families.counts import multinomial
from simulations.mixtures.families.family import FamilyType
from simulations.mixtures.mixture import LEAST_SAMPLE, Mixture

_ROWS_PER_COMPONENT, _PROBABILITIES_PER_ROW, _MOST_FOR_COLUMNS = 200, 5, 20_000
"""The sample on which starts are tried has rows for each component, and up to a limit for each of its probabilities."""
_ROUNDED_SHARES = 0.02
"""How far from 1 the total of a row of printed shares may be."""


class CountMixture(Mixture[FamilyType]):
    _takes_counts = True

    probabilities_: Floats

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        # scikit-learn's checks read this to learn the width of `predict_proba`, for any estimator of sparse data.
        tags.classifier_tags = ClassifierTags(multi_class=self.n_components != 2)
        return tags

    @abc.abstractmethod
    def _family_of_counts(self, rows: Rows, sample: Rows) -> FamilyType: ...

    @abc.abstractmethod
    def _draw_probabilities(self, labels: Indices, rng: np.random.Generator) -> Floats:
        """A row for each of the labels, which are in order."""

    def _work(self, x: Data) -> float:
        return multinomial.work_per_row(x, self.n_components)

    def _sample_size(self, width: int) -> int:
        for_columns = min(self.n_components * width / _PROBABILITIES_PER_ROW, _MOST_FOR_COLUMNS)
        return int(max(LEAST_SAMPLE, self.n_components * _ROWS_PER_COMPONENT, for_columns))

    def _family(self, rows: Rows, sample: Rows, rng: np.random.Generator) -> FamilyType:
        totals = np.ravel(sample.x.sum(axis=1))
        if totals.any() and np.all(abs(totals[totals > 0] - 1) <= _ROUNDED_SHARES):
            message = (
                "Every row of X sums to 1, so each counts as a single draw, and single draws cannot tell components "
                "apart. Pass the counts themselves, not their shares."
            )
            warnings.warn(message, UserWarning, stacklevel=4)
        return self._family_of_counts(rows, sample)

    def sample(self, n_samples: int = 1, n_trials: ArrayLike = 1) -> tuple[Indices, Indices]:
        """Rows of `n_trials` counts drawn from the fitted mixture, and the component of each."""
        rng, labels = self._draw_labels(n_samples)
        trials = np.asarray(n_trials)
        if trials.dtype.kind not in "iu" or trials.shape not in ((), (n_samples,)) or trials.min() < 0:
            raise ValueError(f"n_trials={n_trials!r} must be a count, or one count for each sample.")
        return rng.multinomial(trials, self._draw_probabilities(labels, rng)), labels
