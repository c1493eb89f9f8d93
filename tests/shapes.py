"""Generated tables with and without groups, on which the verdict and method="auto" are built.

Each family takes a random generator, and draws its own size, spacing and number of groups.
"""

import numpy as np


def _stacked(parts):
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def _apart(rng, k, d, least):
    """Centres packed at random, each at least so far from the others."""
    centers, side = [], least * k ** (1 / d) * 0.5
    while len(centers) < k:
        point = rng.uniform(0, side, d)
        if all(np.linalg.norm(point - other) >= least for other in centers):
            centers.append(point)
        side *= 1.001
    return np.array(centers)


def _turn(rng, d):
    return np.linalg.qr(rng.normal(size=(d, d)))[0]


def _ball(rng, n, d=2):
    directions = rng.normal(size=(n, d))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return directions * rng.random((n, 1)) ** (1 / d)


def bells(rng, k, d, least, size):
    sizes = rng.integers(size * 2 // 3, size * 3 // 2, k)
    centers = _apart(rng, k, d, least)
    return _stacked([c + rng.normal(size=(m, d)) for c, m in zip(centers, sizes, strict=True)])


def few_round(rng):
    return bells(rng, rng.integers(2, 8), rng.choice([2, 3, 5, 10]), 6, rng.choice([30, 100, 400]))


def many_round(rng):
    return bells(rng, rng.integers(15, 51), rng.choice([2, 2, 8]), 5, rng.choice([50, 100]))


def overlapping(rng):
    return bells(rng, rng.integers(2, 16), rng.choice([2, 2, 5]), 3.5, 300)


def small_table(rng):
    return bells(rng, rng.integers(2, 5), rng.choice([1, 2, 4]), 8, rng.choice([8, 15]))


def wide(rng):
    return bells(rng, rng.integers(2, 7), rng.choice([50, 300]), 10, rng.choice([20, 100]))


def ellipses(rng):
    k, d, size = rng.integers(2, 12), rng.choice([2, 2, 4]), rng.choice([100, 300])
    shapes = [rng.uniform(0.3, 1.5, (d, 1)) * _turn(rng, d) for _ in range(k)]
    centers = _apart(rng, k, d, 5)
    return _stacked([c + rng.normal(size=(size, d)) @ s for c, s in zip(centers, shapes)])  # noqa: B905


def cigars(rng):
    k, size = rng.integers(2, 5), rng.choice([100, 300])
    points, labels = _stacked([rng.normal([0, 6 * j], [15, 1], (size, 2)) for j in range(k)])
    return points @ _turn(rng, 2), labels


def unequal(rng):
    k = rng.integers(3, 9)
    sizes, spreads = rng.choice([40, 100, 1500], k), rng.uniform(0.4, 1.6, k)
    centers = _apart(rng, k, 2, 9)
    return _stacked([rng.normal(centers[j], spreads[j], (sizes[j], 2)) for j in range(k)])


def long_tails(rng):
    k, d = rng.integers(2, 12), rng.choice([2, 4])
    tails = rng.standard_t(4, (k, 200, d)) if rng.random() < 0.5 else rng.gamma(2, 0.8, (k, 200, d))
    return _stacked(list(_apart(rng, k, d, 7)[:, None] + tails))


def peaked(rng):
    """Overlapping groups, each with a dense core in a wide haze."""
    k = rng.integers(3, 16)
    cores = np.where(rng.random((k, 300, 1)) < rng.uniform(0, 0.5, (k, 1, 1)), 0.4, 1.1)
    offsets = cores * rng.normal(size=(k, 300, 2)) * rng.uniform(0.6, 1.2, (k, 1, 2))
    return _stacked(list(_apart(rng, k, 2, 3.4)[:, None] + offsets))


def own_units(rng):
    """Each column has a unit of its own, and was not scaled."""
    points, labels = bells(rng, rng.integers(2, 5), rng.choice([6, 12]), 5, rng.choice([60, 200]))
    return points * 10 ** rng.uniform(-1, 2.5, points.shape[1]), labels


def idle_columns(rng):
    points, labels = bells(rng, rng.integers(2, 6), 2, 6, 150)
    return np.hstack([points / points.std(axis=0), rng.normal(size=(len(points), 6))]), labels


def cluttered(rng):
    """The label -1 marks an even background."""
    points, labels = bells(rng, rng.integers(2, 9), 2, 8, 150)
    clutter = rng.uniform(points.min(axis=0) - 3, points.max(axis=0) + 3, (len(points) // 8, 2))
    return np.vstack([points, clutter]), np.r_[labels, np.full(len(clutter), -1)]


def slabs(rng):
    """Evenly filled discs and squares of different sizes, which all but touch."""
    parts, edge, density = [], 0.0, rng.choice([30, 80])
    for radius in rng.uniform(0.7, 2, rng.integers(2, 7)):
        m = int(density * 3 * radius**2)
        shape = _ball(rng, m)
        if rng.random() < 0.4:
            shape = rng.uniform(-0.5, 0.5, (m, 2)) @ [[1, 1], [1, -1]]
        parts.append(shape * radius + [edge + radius, 0])
        edge += 2 * radius + rng.uniform(0, 0.3)
    return _stacked(parts)


def bars(rng):
    """Even bars laid at right angles or end to side, with a narrow gap between them."""
    parts, corner, density = [], np.zeros(2), rng.choice([25, 60])
    for turn in range(rng.integers(2, 5)):
        sides = np.roll([rng.uniform(3, 6), rng.uniform(0.7, 1.4)], turn)
        parts.append(corner + sides * rng.random((int(density * sides.prod()), 2)))
        along = np.roll([rng.uniform(0, 0.8), 1], turn)
        corner = corner + sides * along + np.roll([0, rng.uniform(0.3, 0.6)], turn)
    return _stacked(parts)


def necked(rng):
    """Even discs, of which some hang together by a thin line of rows."""
    k, density = rng.integers(3, 8), rng.choice([20, 50])
    centers, radii = _apart(rng, k, 2, 3.6), rng.uniform(0.8, 1.7, k)
    parts = [centers[j] + radii[j] * _ball(rng, int(3 * density * radii[j] ** 2)) for j in range(k)]
    points, labels = _stacked(parts)
    nearest = 1 + np.linalg.norm(centers[1:] - centers[0], axis=1).argmin()
    neck = np.linspace(centers[0], centers[nearest], 25) + rng.normal(0, 0.1, (25, 2))
    return np.vstack([points, neck]), np.r_[labels, np.full(25, -1)]


def measured(rng):
    """Like a table of specimens: skewed, correlated, in groups of very different sizes."""
    k, d = rng.integers(2, 6), rng.choice([5, 8, 14])
    mixing = np.eye(d) + rng.normal(0, 0.6 / np.sqrt(d), (d, d))
    sizes = rng.choice([25, 50, 80, 150], k)
    centers = _apart(rng, k, d, 4.5)
    parts = [rng.normal(centers[j], rng.uniform(0.7, 1.2, d), (sizes[j], d)) for j in range(k)]
    points, labels = _stacked(parts)
    return np.exp(points @ mixing * rng.uniform(0.02, 0.2, d)), labels


def ring_and_bells(rng):
    points, labels = bells(rng, rng.integers(2, 7), 2, 5, 100)
    points -= points.mean(axis=0)
    ring = _arc(rng, 500, 0, 2 * np.pi, np.linalg.norm(points, axis=1).max() + 4, 0.5)
    return np.vstack([points, ring]), np.r_[labels, np.full(500, labels.max() + 1)]


def _arc(rng, n, start, stop, radius, noise):
    angles = rng.uniform(start, stop, n)
    return radius * np.c_[np.cos(angles), np.sin(angles)] + rng.normal(0, noise, (n, 2))


def moons(rng):
    n, noise = rng.choice([120, 250, 700]), rng.uniform(0.04, 0.11)
    return _stacked([_arc(rng, n, 0, np.pi, 1, noise), [1, 0.5] - _arc(rng, n, 0, np.pi, 1, noise)])


def rings(rng):
    n, noise = rng.choice([150, 400]), rng.uniform(0.05, 0.15)
    return _stacked(
        [_arc(rng, n * r, 0, 2 * np.pi, r, noise) for r in range(1, rng.integers(3, 5))]
    )


def cupped(rng):
    """A disc in a thick crescent."""
    n = rng.choice([100, 300])
    angles, radii = rng.uniform(3.3, 6.1, 2 * n), rng.uniform(rng.uniform(1.3, 1.6), 2.4, 2 * n)
    return _stacked([_ball(rng, n), radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]])


def spirals(rng):
    k, n, turns = rng.integers(2, 5), rng.choice([120, 400]), rng.uniform(0.8, 1.5)
    along = (np.arange(n) + rng.random(n)) / n
    angles = 2 * np.pi * (turns * along + np.arange(k)[:, None] / k)
    arms = (0.3 + along)[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=2)
    return _stacked(list(arms + rng.normal(0, rng.uniform(0.01, 0.08) / k / turns, arms.shape)))


def shell(rng):
    n, d = rng.choice([200, 600]), rng.choice([3, 4])
    outer = rng.normal(size=(n, d))
    outer *= rng.normal(6, rng.uniform(0.05, 0.4), (n, 1)) / np.linalg.norm(
        outer, axis=1, keepdims=True
    )
    return _stacked([rng.normal(0, rng.uniform(0.3, 0.9), (n, d)), outer])


def chain(rng):
    first, second = (_arc(rng, 400, 0, 2 * np.pi, 1, 0) for _ in range(2))
    parts = np.insert(first, 2, 0, axis=1), np.insert(second, 1, 0, axis=1) + np.array([1, 0, 0])
    return _stacked([part + rng.normal(0, rng.uniform(0.04, 0.14), part.shape) for part in parts])


def rated_groups(rng):
    k, d = rng.integers(2, 5), rng.choice([8, 14])
    tastes = 3 + 1.2 * np.sign(_turn(rng, d)[:k])
    return _stacked([np.round(rng.normal(taste, 0.8, (120, d))).clip(1, 5) for taste in tastes])


GROUPED = (
    *(few_round, many_round, overlapping, small_table, wide, ellipses, cigars, unequal, long_tails),
    *(own_units, idle_columns, cluttered, slabs, moons, rings, cupped, spirals, shell, chain),
    *(rated_groups, bars, necked, measured, ring_and_bells, peaked),
)


def _ratings(rng, n, d):
    return np.column_stack([rng.choice(5, n, p=rng.dirichlet([2] * 5)) + 1.0 for _ in range(d)])


def _one_trait(rng, n, d):
    return np.round(3 + 0.8 * rng.normal(size=(n, 1)) + 0.7 * rng.normal(size=(n, d))).clip(1, 5)


CLOUDS = {
    "uniform": lambda rng, n, d: rng.random((n, d)),
    "gaussian": lambda rng, n, d: rng.normal(size=(n, d)),
    "correlated": lambda rng, n, d: rng.normal(size=(n, d)) @ rng.normal(size=(d, d)),
    "stretched": lambda rng, n, d: rng.random((n, d)) * 10 ** rng.uniform(0, 4, d),
    "thin": lambda rng, n, d: rng.normal(size=(n, 1)) + rng.normal(0, 0.05, (n, d)),
    "exponential": lambda rng, n, d: rng.exponential(size=(n, d)),
    "lognormal": lambda rng, n, d: rng.lognormal(size=(n, d)),
    "heavy": lambda rng, n, d: rng.standard_t(2, (n, d)),
    "ratings": _ratings,
    "even ratings": lambda rng, n, d: rng.integers(1, 6, (n, d)).astype(float),
    "one trait": _one_trait,
    "counts": lambda rng, n, d: rng.poisson(rng.uniform(0.5, 9, d), (n, d)).astype(float),
    "rounded": lambda rng, n, d: np.round(rng.normal(size=(n, d)) * 3),
    "yes or no": lambda rng, n, d: (rng.random((n, d)) < rng.uniform(0.1, 0.9, d)).astype(float),
}
