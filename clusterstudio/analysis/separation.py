"""How far the clusters differ in each column."""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.kernels.moments import Moments


def overall(by_cluster: Moments) -> tuple[Floats, Floats]:
    """(m,) the means and standard deviations of all clustered rows; 0 for a constant column."""
    counts, means, squares = by_cluster
    means, n = np.nan_to_num(means), np.maximum(counts.sum(axis=0), 1)
    middle = (counts * means).sum(axis=0) / n
    deviations = np.sqrt((squares + counts * (means - middle) ** 2).sum(axis=0) / n)
    varies = deviations > 1e-13 * np.abs(means).max(axis=0, initial=0)
    return middle, np.where(varies, deviations, 0.0)


def standing(by_cluster: Moments) -> Floats:
    """(k, m) how many standard deviations each cluster's mean lies above the mean of all."""
    middle, deviations = overall(by_cluster)
    return np.nan_to_num(by_cluster.means - middle) / np.where(deviations > 0, deviations, np.inf)


def number_separation(by_cluster: Moments) -> Floats:
    """(m,) the share of each column's variance that lies between the clusters: eta squared."""
    counts = by_cluster.counts
    return (counts * standing(by_cluster) ** 2).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)


def level_shares(tally: Ints) -> tuple[Floats, Floats]:
    """From (k, levels) counts: the shares within each cluster, and (levels,) among all."""
    within = tally / np.maximum(tally.sum(axis=1, keepdims=True), 1)
    return within, tally.sum(axis=0) / max(1, tally.sum())


def level_standing(tally: Ints) -> Floats:
    """(k, levels) as `standing`, with each level taken as a column of ones and zeros."""
    within, among_all = level_shares(tally)
    deviations = np.sqrt(among_all * (1 - among_all))
    offsets = np.where(tally.any(axis=1, keepdims=True), within - among_all, 0)
    return offsets / np.where(deviations > 0, deviations, np.inf)


def level_separation(tally: Ints) -> float:
    """Eta squared for categories: Goodman and Kruskal's tau."""
    within, among_all = level_shares(tally)
    variety = 1 - among_all @ among_all
    between = tally.sum(axis=1) @ ((within - among_all) ** 2).sum(axis=1) / max(1, tally.sum())
    return float(between / variety) if variety > 1e-12 else 0.0
