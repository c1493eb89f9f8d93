"""A t-SNE map, by openTSNE: near rows stay near, while sizes and gaps on it mean little."""

from dataclasses import dataclass

import numpy as np

from clusterstudio.analysis.closest import closest, pair_cost, sampled
from clusterstudio.core.arrays import Floats, FrozenArrays, read_only
from clusterstudio.core.errors import DataError
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.words import count
from clusterstudio.distances.space import Space
from clusterstudio.kernels.rows import measure_rows

_STAGE = "Drawing the t-SNE map"
_LEAST_ROWS, _LEAST_SAMPLE, _MOST_ROWS = 5, 500, 3_000
_MOST_WORK = 6e10  # as `pair_cost` counts it
_PERPLEXITY = 30
_PHASES = ((100, 12.0), (300, 1.0))  # iterations, and how much attraction is exaggerated in them
_ROW_ITERATIONS_A_STEP = 5_000
_LANDMARKS = 50
_GUIDES = 4
_PLACED_A_STEP = 100_000


@dataclass(frozen=True, eq=False)
class TsneMap(FrozenArrays):
    coordinates: Floats  # (2, n) by feature row
    remark: str = ""


def tsne_map(space: Space, seed: int = 0) -> Work[TsneMap]:
    """Of a large table a sample is mapped, and the other rows are placed on it."""
    n = len(space)
    if n < _LEAST_ROWS:
        raise DataError(f"A t-SNE map needs at least {_LEAST_ROWS} rows. Use other axes.")
    affordable = _MOST_WORK / (n * pair_cost(space))
    rows = sampled(n, np.clip(affordable, _LEAST_SAMPLE, _MOST_ROWS), seed)
    coordinates = np.empty((n, 2))
    coordinates[rows] = yield from _embedded(space.take(rows), seed)
    others = np.delete(np.arange(n), rows)
    for start in range(0, len(others), _PLACED_A_STEP):
        these = others[start : start + _PLACED_A_STEP]
        distances, guides = yield from closest(
            space, these, rows, _GUIDES, "Placing the other rows"
        )
        coordinates[these] = _among(coordinates[guides], distances, np.ptp(coordinates[rows]))
    remark = f"made from a sample of {count(len(rows), 'row')}" if len(others) else ""
    return TsneMap(np.ascontiguousarray(coordinates.T), remark)


def _embedded(space: Space, seed: int) -> Work[Floats]:
    n, everyone = len(space), np.arange(len(space))
    perplexity = min(_PERPLEXITY, (n - 1) / 3)
    distances, neighbours = yield from closest(
        space, everyone, everyone, round(3 * perplexity), "Finding neighbours"
    )
    from openTSNE import TSNEEmbedding, affinity, nearest_neighbors

    yield Step(_STAGE, 0)
    # The library seeks each row's bandwidth from 1, in a limited number of steps.
    distances /= distances.mean() or 1
    known = nearest_neighbors.PrecomputedNeighbors(neighbours, distances)
    affinities = affinity.PerplexityBasedNN(perplexity=perplexity, knn_index=known)
    yield Step(_STAGE, 0)
    embedding = TSNEEmbedding(
        _first_layout(space, seed), affinities, negative_gradient_method="bh", random_state=seed
    )
    size, done, total = np.clip(_ROW_ITERATIONS_A_STEP // n, 1, 25), 0, sum(n for n, _ in _PHASES)
    for iterations, exaggeration in _PHASES:
        for start in range(0, iterations, size):
            yield Step(_STAGE, done / total)
            done += (now := min(size, iterations - start))
            embedding.optimize(now, inplace=True, exaggeration=exaggeration, momentum=0.8)
    return np.array(embedding)


def _first_layout(space: Space, seed: int) -> Floats:
    """The main axes of the distances to a few rows, so that the map keeps the overall layout."""
    landmarks = sampled(len(space), np.clip(1e8 / len(space) / space.terms, 3, _LANDMARKS))
    distances = np.empty((len(landmarks), len(space)))
    measure_rows(space.metric, read_only(space.points[landmarks]), space.columns, 0, distances)
    axes, lengths, _ = np.linalg.svd(distances.T - distances.mean(axis=1), full_matrices=False)
    layout = axes[:, :2] * lengths[:2]
    jitter = np.random.default_rng(seed).normal(0, 0.01, layout.shape)
    return 1e-4 * (layout / (layout[:, 0].std() or 1) + jitter)


def _among(guides: Floats, distances: Floats, extent: float) -> Floats:
    """Between those of a row's nearest mapped rows (rows, guides, 2) that lie together."""
    together = np.abs(guides - guides[:, :1]).max(axis=2) <= extent / 20
    ratios = np.divide(
        distances[:, :1], distances, out=np.ones_like(distances), where=distances > 0
    )
    weights = together * ratios**2
    return (guides * weights[..., None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)
