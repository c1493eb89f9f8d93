"""How a table becomes the numbers that are clustered."""

from collections.abc import Mapping
from dataclasses import dataclass

from clusterstudio.core.options import ByColumn, Choice, Item, Number, Several, option

SCALES = Choice(
    (
        Item("auto", "Automatic", "Z-scores where the distance depends on units, else none."),
        Item("none", "None", "Columns count in their own units, so wide ones dominate."),
        Item("z", "Z-score", "Every column gets mean 0 and standard deviation 1."),
        Item("range", "Range", "Every column runs from 0 to 1; one outlier squeezes the rest."),
        Item("robust", "Robust", "Median 0 and interquartile range 1, which outliers leave alone."),
    ),
    aliases={"z-score": "z", "zscore": "z"},
)
MISSING = Choice(
    (
        Item("drop", "Leave the row out", "A row with a gap gets no cluster."),
        Item("impute", "Fill in", "A gap takes the column's mean, or its commonest category."),
        Item("pairwise", "Skip pairwise", "Two rows are compared on the columns that both have."),
    )
)
ROLES = Choice(
    (
        Item("number", "Number"),
        Item("ordered", "Ordered"),
        Item("category", "Category"),
        Item("binary", "Yes/no", "Two noes are as alike as two yeses."),
        Item("asymmetric", "Present/absent", "A yes/no in which two noes say nothing."),
        Item("name", "Row name"),
        Item("ignored", "Ignored"),
    ),
    aliases={"numeric": "number", "ordinal": "ordered", "nominal": "category", "yes/no": "binary"},
)


@dataclass(frozen=True)
class Preparation:
    columns: tuple[str, ...] | None = option(
        None, Several(), "Columns", "A column to cluster on.", flag="column"
    )
    roles: Mapping[str, str] = option(
        {}, ByColumn(ROLES), "Role", "What a column holds.", flag="role"
    )
    weights: Mapping[str, float] = option(
        {},
        ByColumn(Number(least=0)),
        "Weight",
        "A column of weight 2 counts as if it were there twice.",
        flag="weight",
    )
    scale: str = option("auto", SCALES, "Scale", "How columns are made comparable.")
    missing: str = option("drop", MISSING, "Gaps", "What happens to rows with gaps.")
