"""What the list of clusters says of each. Noise and the rows left out have a card too."""

from functools import cached_property

from clusterstudio.analysis.describing import describe
from clusterstudio.core.result import LEFT_OUT, NOISE
from clusterstudio.core.words import figure
from clusterstudio.session.cells import center_text
from clusterstudio.session.state import State

_MOST_COLUMNS = 30


class ClusterCards:
    def __init__(self, state: State) -> None:
        self.state, self._result = state, state.result
        self._sizes: dict[int, int] = {}
        if (result := state.result) is not None:
            others = {NOISE: result.n_noise, LEFT_OUT: result.table.n_rows - len(result.features)}
            self._sizes = dict(enumerate(result.sizes.tolist(), 1))
            self._sizes |= {number: size for number, size in others.items() if size}
        self.numbers = list(self._sizes)

    @cached_property
    def _descriptions(self) -> list[str]:
        return describe(self._result) if self._result else []

    def title(self, number: int) -> str:
        return self.state.title_of(number)

    def size(self, number: int) -> int:
        return self._sizes[number]

    def share(self, number: int) -> str:
        if self._result is None or number == LEFT_OUT:
            return ""
        share = self._sizes[number] / len(self._result.features)
        return f"{share:.0%}" if share >= 0.01 else "<1%"

    def traits(self, number: int) -> str:
        if number == LEFT_OUT and self._result:
            reasons = [why for why, rows in self._result.features.left_out.items() if len(rows)]
            return reasons[0] if len(reasons) == 1 else "the Rows page gives each one's reason"
        return "in no cluster" if number == NOISE else self._descriptions[number - 1]

    def footing(self, number: int) -> str:
        """Its stability and its most typical rows, once they are known."""
        trust, typical, parts = self.state.found("trust"), self.state.found("typical"), []
        if number > 0 and trust and trust.stability:
            parts.append(trust.stability.words[number - 1])
        if number > 0 and typical is not None and self._result:
            names = map(self._result.table.row_name, typical[number - 1][:3].tolist())
            parts.append(f"typical: {', '.join(names)}")
        return " · ".join(parts)

    def figures(self, number: int) -> list[tuple[str, str]]:
        rows, result = [("Rows", f"{self._sizes[number]:,}")], self._result
        if number < 1 or result is None:
            return rows
        rows.append(("Sum of squares", figure(result.within[number - 1])))
        if result.centers is not None:
            centre = zip(
                result.features.columns[:_MOST_COLUMNS], result.centers[number - 1], strict=False
            )
            rows += [(column.name, center_text(value)) for column, value in centre]
        return rows
