"""The stored form of each part of a project, which docs/project-format.md describes.

The keys are the file format, and never change. When a class gains a field, add a key (older
files give it its default) or call it rebuilt; when a field is renamed, map the old key to it;
when one goes, drop its key, and older files' values are ignored.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from clusterstudio.core.features import Feature, Features, Scaling
from clusterstudio.core.fit import Curve, Fit
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.options import options_of
from clusterstudio.core.reading import Reading
from clusterstudio.core.result import Result
from clusterstudio.core.table import Column, Table
from clusterstudio.core.tree import Tree
from clusterstudio.pipeline.fitting import Fitted
from clusterstudio.pipeline.guide import Guide
from clusterstudio.session.looks import Look
from clusterstudio.session.naming import Mark
from clusterstudio.session.pins import Pin
from clusterstudio.session.project_types import check_types
from clusterstudio.session.state import Document


@dataclass(frozen=True)
class Record:
    kind: type[Any]
    keys: str  # of plain values and arrays, with spaces between
    parts: Mapping[str, "Record"] = field(default_factory=dict)  # each None, one or a list
    rebuilt: str = ""  # fields that are not stored under a key of this record
    renamed: Mapping[str, str] = field(default_factory=dict)  # key: field

    @cached_property
    def fields(self) -> dict[str, str]:
        """Key: field, for those that the class has."""
        if self.kind is Note:
            present = {"text", *Note.__annotations__}
        else:
            present = {one.name for one in dataclasses.fields(self.kind)}
        named = {key: self.renamed.get(key, key) for key in (*self.keys.split(), *self.parts)}
        return {key: name for key, name in named.items() if name in present}

    def stored(self, value: Any) -> Any:
        if value is None:
            return None
        if isinstance(value, tuple | list):
            return [self.stored(one) for one in value]
        held = {"text": str(value), **vars(value)} if self.kind is Note else vars(value)
        return {
            key: self.parts[key].stored(held[name]) if key in self.parts else held[name]
            for key, name in self.fields.items()
        }

    def opened(self, stored: Any, **rebuilt: Any) -> Any:
        if stored is None:
            return None
        if isinstance(stored, tuple):
            return tuple(self.opened(one) for one in stored)
        values = {
            name: self.parts[key].opened(stored[key]) if key in self.parts else stored[key]
            for key, name in self.fields.items()
            if key in stored
        }
        check_types(self.kind, values)
        return self.kind(**values, **rebuilt)


FIX = Record(Fix, "label options")
NOTE = Record(Note, "text rows warning", {"fixes": FIX})
READING = Record(Reading, " ".join(options_of(Reading)))  # the keywords, which are public
COLUMN = Record(Column, "name heading role gaps used reason weight")
TABLE = Record(
    Table,
    "name n_rows is_distance_matrix array format sheets preview export_separator",
    {"columns": COLUMN, "reading": READING, "notes": NOTE},
    rebuilt="load_frame load_cells path",
)
FEATURE = Record(Feature, "name role levels weight gap_codes")
SCALING = Record(Scaling, "shift spread log_offsets to_components from_components")
FEATURES = Record(
    Features,
    "raw rows n_table_rows has_gaps given left_out",
    {"columns": FEATURE, "dimensions": FEATURE, "scaling": SCALING, "notes": NOTE},
    rebuilt="values",
)
TREE = Record(Tree, "linkage height_label is_ward")
CURVE = Record(Curve, "measure ks lines pick is_share remark errors")
FIT = Record(
    Fit,
    "labels roots min_size refines_cut centers medoids covariances proportions memberships "
    "per_row objective objective_name figures chosen keeps_numbering model",
    {"tree": TREE, "curve": CURVE, "notes": NOTE},
)
GUIDE = Record(Guide, "leaves knee", {"tree": TREE})
FITTED = Record(
    Fitted,
    "spreads knee is_approximate",
    {"fit": FIT, "guide": GUIDE},
    rebuilt="prepared settings leaves is_preview",
)
RESULT = Record(
    Result,
    "fit_order settings title within total",
    {"fit": FIT, "notes": NOTE},
    rebuilt="table features asked cut",
)
LOOK = Record(Look, "x y color heights profile columns measure")
MARK = Record(Mark, "rows name color")
PIN = Record(Pin, "title options labels names")
DECISIONS = Record(
    Document,
    "reading about",
    {"look": LOOK, "marks": MARK, "pins": PIN},
    rebuilt="table options pasted",
)
