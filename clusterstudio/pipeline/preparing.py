"""The first stage: the table's rows as the chosen distance sees them."""

from dataclasses import dataclass, replace

from clusterstudio.core.errors import DataError, SettingsError
from clusterstudio.core.features import Features
from clusterstudio.core.notes import Fix
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.table import Table
from clusterstudio.core.words import listing
from clusterstudio.data.choosing import unnumbered_names, with_row_names
from clusterstudio.data.gaps import FILL_IN
from clusterstudio.data.prepare import prepare
from clusterstudio.data.prepare_matrix import prepare_matrix
from clusterstudio.data.transposing import transposed
from clusterstudio.data.waiting import promptly
from clusterstudio.distances.catalogue import DISTANCES
from clusterstudio.distances.pairs import undefined_pair
from clusterstudio.distances.space import Distance, Space
from clusterstudio.methods.method import Problem
from clusterstudio.pipeline.settings import Settings

_MANY_CELLS = 200_000


@dataclass(frozen=True)
class Recipe:
    """All that this stage depends on, with no `auto` left."""

    preparation: Preparation
    distance: str
    p: float
    in_file_order: bool


@dataclass(frozen=True, eq=False)
class Prepared:
    source: Table
    recipe: Recipe
    table: Table  # whose rows are clustered: the source, or it turned or named anew
    features: Features
    space: Space

    @property
    def distance(self) -> Distance:
        return DISTANCES[self.recipe.distance]

    def problem(self, k: int | None = None, seed: int = 0) -> Problem:
        return Problem(self.features, self.distance, self.space, k, seed)


def distance_for(table: Table, settings: Settings) -> Distance:
    if settings.distance != "auto":
        return DISTANCES[settings.distance]
    if table.is_distance_matrix:
        return DISTANCES["precomputed"]
    return DISTANCES["gower" if unnumbered_names(table, settings.preparation) else "euclidean"]


def refusal(table: Table, settings: Settings) -> str | None:
    """Why this method and distance cannot work on this table, or None. Quick enough for menus."""
    distance = distance_for(table, settings)
    if table.is_distance_matrix and distance.family != "given":
        return "This file holds distances already, so they are used as given."
    if distance.family not in ("mixed", "given"):
        categories = unnumbered_names(table, settings.preparation).get("category")
        if categories:
            return (
                f"The {distance.label} distance needs numbers, not the categories in "
                f"{listing(categories)}. Use Gower's distance, or untick them."
            )
    pairwise = settings.preparation.missing == "pairwise"
    return settings.record.refusal(settings.parameters, distance, pairwise)


def recipe_for(table: Table, settings: Settings) -> Recipe:
    if reason := refusal(table, settings):
        ways_out = [Fix("Use the automatic distance", {"distance": "auto"})]
        raise SettingsError(reason, ways_out if settings.distance != "auto" else [])
    distance, asked = distance_for(table, settings), settings.preparation
    if asked.scale == "auto":
        asked = replace(asked, scale=settings.record.scale or distance.scale)
    in_file_order = settings.record.keeps_file_order(settings.parameters)
    return Recipe(asked, distance.name, settings.p, in_file_order)


def rows_in_space(source: Table, recipe: Recipe) -> Work[Prepared]:
    work = _rows_in_space(source, recipe)
    return promptly(work) if source.n_rows * len(source.columns) > _MANY_CELLS else work


def _rows_in_space(source: Table, recipe: Recipe) -> Work[Prepared]:
    yield Step("Preparing the columns")
    asked, distance = recipe.preparation, DISTANCES[recipe.distance]
    table = with_row_names(source, asked)
    if distance.family == "given":
        features = prepare_matrix(table, asked)
    else:
        if asked.transpose:
            table, asked = transposed(table, asked)
        features = yield from _defined_features(table, asked, distance, recipe.in_file_order)
    yield Step("Preparing the distance")
    return Prepared(source, recipe, table, features, distance.space(features, recipe.p))


def prepared_for(source: Table, recipe: Recipe) -> Work[Prepared]:
    """Ready for a method: every pair of rows has a distance."""
    prepared = yield from rows_in_space(source, recipe)
    if pair := (yield from undefined_pair(prepared.space)):
        rows = sorted(prepared.features.rows[list(pair)].tolist())
        first, second = map(prepared.table.row_name, rows)
        raise DataError(
            f"There is no distance between {first} and {second}: they have too few filled "
            "columns in common. Fill the gaps in (missing=impute), or leave such rows out "
            "(missing=drop).",
            [FILL_IN, Fix("Leave them out", {"missing": "drop"})],
        )
    return prepared


def _defined_features(
    table: Table, asked: Preparation, distance: Distance, in_file_order: bool
) -> Work[Features]:
    """Leaves out the rows that have no distance, and then scales again without them."""
    unusable: dict[str, list[int]] = {}
    while True:
        features = yield from prepare(
            table, asked, distance.family != "mixed", in_file_order, unusable
        )
        if distance.undefined_rows is None:
            return features
        rows, reason = distance.undefined_rows(features.values)
        if not len(rows):
            return features
        unusable[reason] = sorted([*unusable.get(reason, []), *features.rows[rows].tolist()])
