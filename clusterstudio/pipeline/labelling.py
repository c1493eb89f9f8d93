"""From a fit to labels: the cut of its tree, if it has one, and k-means after it, if asked for."""

from dataclasses import dataclass, replace

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.cut import Cut
from clusterstudio.core.fit import Fit
from clusterstudio.core.steps import Work
from clusterstudio.methods.kmeans import refine
from clusterstudio.pipeline.cutting import cut_count, cut_roots, straight_roots
from clusterstudio.pipeline.fitting import Fitted
from clusterstudio.pipeline.remarks import on_tied_cut
from clusterstudio.pipeline.settings import Settings


@dataclass(frozen=True, eq=False)
class Labelled:
    fit: Fit  # with labels
    k: int
    straight_k: int  # before any branch was split or merged, or any cluster clustered again
    cut: Cut | None = None  # while the clusters are branches

    def order(self, table_rows: Ints) -> Ints:
        """(k,) the fit's label of each cluster, as they are numbered: by their first rows."""
        if self.fit.keeps_numbering:
            return np.arange(self.k)
        if self.cut is not None:
            return np.argsort(self.cut.first_rows())
        assert self.fit.labels is not None
        first = np.full(self.k + 1, np.iinfo(np.int64).max)
        np.minimum.at(first, self.fit.labels, table_rows)
        return np.argsort(first[:-1])


def labelled(fitted: Fitted, settings: Settings) -> Work[Labelled]:
    fit, straight = fitted.fit, straight_roots(fitted, settings)
    roots = cut_roots(fitted, settings)
    if straight is None or fitted.leaves is None:
        assert fit.labels is not None
        k = int(fit.labels.max()) + 1
        return Labelled(fit, k, k)
    cut, k = Cut(fitted.leaves, roots), len(roots)
    labels, branches = cut.by_feature_row(np.arange(k), -1), cut_count(fitted, settings)
    fit = replace(fit, labels=labels, roots=roots)
    if fitted.fit.labels is not None and (branches or settings.split or settings.merge):
        fit = replace(fit, per_row={}, notes=())  # they are about the method's own clusters
    elif branches == k and not (settings.split or settings.merge):
        fit = replace(fit, notes=(*fit.notes, *on_tied_cut(fitted.leaves.tree, k)))
    if not (fit.refines_cut and k):
        return Labelled(fit, k, len(straight), cut)
    refined = yield from refine(fitted.prepared.problem(k, settings.seed), labels)
    notes = (*fit.notes, *refined.notes)
    fit = replace(fit, labels=refined.labels, roots=None, centers=refined.centers, notes=notes)
    return Labelled(fit, k, len(straight))
