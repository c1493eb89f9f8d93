"""How a table becomes the numbers that are clustered."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from clusterstudio.core.options import ByColumn, Choice, Item, Number, Several, Switch, Text, option
from clusterstudio.core.row_list import RowList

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
    missing_codes: tuple[str, ...] | None = option(
        None,
        Several(),
        "Missing codes",
        "A number that stands for a gap: 9999 in every column, or NAME=9999 in one.",
        flag="missing-code",
        advanced=True,
    )
    keep_codes: bool = option(
        False,
        Switch(),
        "Keep codes such as -999",
        "Cluster on repeated far-off values such as -999 instead of taking them for gaps.",
        advanced=True,
    )
    levels: Mapping[str, str] = option(
        {}, ByColumn(Text()), "Order", "The order of an ordered column: NAME=low<middle<high."
    )
    log: tuple[str, ...] | None = option(
        None, Several(), "Logarithm", "A column whose logarithm is clustered."
    )
    where: tuple[str, ...] | None = option(
        None, Several(), "Filter", "A condition that rows must meet, such as 'age >= 18'."
    )
    exclude: str | None = option(
        None, RowList(), "Leave out", "Rows to leave out, counted from 1, such as 3,10-12."
    )
    components: int | None = option(
        None,
        Number(least=1, whole=True, unset="off"),
        "Components",
        "Cluster on this many principal components instead of the columns.",
        advanced=True,
    )
    transpose: bool = option(
        False,
        Switch(),
        "Cluster the columns",
        "Turn the table, so that its columns are grouped instead of its rows.",
        advanced=True,
    )

    @cached_property
    def named(self) -> frozenset[str]:
        """The ticked columns, for looking up; none if the choice is left to the defaults."""
        return frozenset(self.columns or ())
