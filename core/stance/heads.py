"""A yes-or-no classifier, fitted by scikit-learn and kept as plain arrays."""

from dataclasses import dataclass

import numpy as np

Arrays = dict[str, np.ndarray]
_STRENGTH = 0.03
# Hidden states outnumber the other features twenty to one, so each is allowed less say.
_STATE_SCALE = 0.15
_FEWEST_FOR_TREES = 200
# With fewer rows, threads gain nothing, and wait for each other whenever a core is busy.
_FEWEST_FOR_THREADS = 5_000
# Few enough for a walk to stay in the processor's cache.
_ROWS_AT_ONCE = 256


def _fit_linear(
    dense: np.ndarray, states: np.ndarray, target: np.ndarray, weight: np.ndarray
) -> Arrays:
    from sklearn.linear_model import LogisticRegression

    features = np.hstack([dense, states], dtype=np.float32)
    mean, spread = features.mean(axis=0), features.std(axis=0)
    # A feature that training never varied must not explode when a user's text does vary it.
    scale = 1 / np.maximum(spread, 0.05)
    scale[dense.shape[1] :] *= _STATE_SCALE
    features -= mean
    features *= scale
    model = LogisticRegression(C=_STRENGTH, max_iter=300, tol=1e-3).fit(features, target, weight)
    slopes = model.coef_[0] * scale
    return {"slopes": slopes, "intercept": model.intercept_ - slopes @ mean}


def _fit_trees(dense: np.ndarray, target: np.ndarray, weight: np.ndarray) -> Arrays:
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    if np.ptp(weight):
        # Weights make the binning many times slower, so rows are repeated in proportion instead.
        repeats = (weight / weight.mean() + np.random.default_rng(0).random(len(weight))).astype(
            int
        )
        dense, target = np.repeat(dense, repeats, axis=0), np.repeat(target, repeats)
    model = HistGradientBoostingClassifier(
        max_iter=150,
        learning_rate=0.05,
        max_depth=4 if len(target) < 5_000 else 6,
        max_features=0.3,
        max_bins=63,
        l2_regularization=3,
        early_stopping=False,
        random_state=0,
    )
    with threadpool_limits(1 if len(target) < _FEWEST_FOR_THREADS else None, "openmp"):
        model.fit(dense, target)
    # scikit-learn has no public way to the nodes. A test compares our walk with its own.
    trees = [tree.nodes for (tree,) in model._predictors]
    roots = np.cumsum([0, *map(len, trees[:-1])])
    nodes, offsets = np.concatenate(trees), np.repeat(roots, list(map(len, trees)))
    children = np.column_stack([nodes["left"], nodes["right"]]) + offsets[:, None]
    leaves = np.flatnonzero(nodes["is_leaf"])
    children[leaves] = leaves[:, None]
    return {
        "roots": roots.astype(np.int32),
        "children": children.astype(np.int32),
        "feature": nodes["feature_idx"].astype(np.int16),
        "threshold": nodes["num_threshold"].copy(),
        "value": nodes["value"].astype(np.float32),
        "baseline": model._baseline_prediction.ravel(),
        "depth": np.array([nodes["depth"].max()], dtype=np.int32),
    }


def walk_trees(trees: Arrays, dense: np.ndarray) -> np.ndarray:
    """The trees' log-odds. A leaf is its own child, so every walk can take the same steps."""
    sums, children = [], trees["children"].ravel().astype(np.intp)
    feature, roots = trees["feature"].astype(np.intp), trees["roots"].astype(np.intp)
    for start in range(0, len(dense), _ROWS_AT_ONCE):
        rows = np.ascontiguousarray(dense[start : start + _ROWS_AT_ONCE], dtype=np.float64)
        at, firsts = np.tile(roots, (len(rows), 1)), np.arange(0, rows.size, rows.shape[1])[:, None]
        for _ in range(int(trees["depth"][0])):
            right = rows.take(firsts + feature.take(at)) > trees["threshold"].take(at)
            at = children.take(2 * at + right)
        sums.append(trees["value"].take(at).sum(axis=1, dtype=np.float64))
    return np.concatenate([np.empty(0), *sums]) + trees["baseline"][0]


@dataclass(frozen=True)
class Head:
    """The mean log-odds of a logistic regression and of boosted trees.

    Only the regression reads `states`, the NLI model's hidden states, which may have no columns.
    """

    arrays: Arrays

    @classmethod
    def fit(
        cls, dense: np.ndarray, states: np.ndarray, target: np.ndarray, weight: np.ndarray
    ) -> "Head":
        yes, no = int(target.sum()), int((~target).sum())
        if not (yes and no):
            slopes = np.zeros(dense.shape[1] + states.shape[1], dtype=np.float32)
            return cls({"slopes": slopes, "intercept": np.log([(yes + 0.01) / (no + 0.01)])})
        trees = _fit_trees(dense, target, weight) if len(target) >= _FEWEST_FOR_TREES else {}
        return cls(_fit_linear(dense, states, target, weight) | trees)

    def log_odds(self, dense: np.ndarray, states: np.ndarray) -> np.ndarray:
        linear = np.hstack([dense, states]) @ self.arrays["slopes"] + self.arrays["intercept"][0]
        return (linear + walk_trees(self.arrays, dense)) / 2 if "roots" in self.arrays else linear
