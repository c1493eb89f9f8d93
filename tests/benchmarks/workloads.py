"""The tables that are timed. Each takes the counts of rows, columns and groups."""

import numpy as np

from tests.support import blobs


def groups(n, d, k):
    return blobs(n, d, k)[0]


def uniform(n, d, k):
    return np.random.default_rng(0).random((n, d))


def duplicates(n, d, k):
    return groups(1000, d, k)[np.random.default_rng(0).integers(1000, size=n)]


def ratings(n, d, k):
    return np.clip(np.round(groups(n, d, k) / 2 + 3), 1, 5)


def sorted_rows(n, d, k):
    values = groups(n, d, k)
    return values[np.argsort(values[:, 0])]


def widening(n, d, k):
    """Points on a line, with gaps that grow."""
    return np.outer(np.arange(n) ** 2 / n, np.ones(d))


def digits(n, d, k):
    """A real table of up to 1,797x64: Alpaydin and Kaynak's digits, as scikit-learn ships them."""
    from sklearn.datasets import load_digits

    return load_digits().data[:n, :d].copy()


HARD = (uniform, duplicates, ratings, sorted_rows, widening)


def described(work, make, n, d, k=None):
    kind = "" if make is groups else ", " + make.__name__.replace("_", " ")
    return f"{work}, {n:,}x{d:,}" + (f", k={k}" if k else "") + kind
