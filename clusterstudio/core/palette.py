"""The clusters' colours, the same in every view and export.

After the first six, each was picked to lie as far as possible from the others in Oklab, under
normal sight and the three dichromacies (Machado 2009), and to show on both white and near-black.
"""

PALETTE = (
    "#3273d9", "#f0a11f", "#12a183", "#c9432f", "#ee90d8", "#67c6f2", "#872d87", "#90ea7e",
    "#b49000", "#8790fc", "#b451ab", "#a20948", "#3fc66c", "#5a48b4", "#eacf12", "#905a6c",
    "#00eae1", "#cf7563", "#90c6a2", "#007e1b",
)  # fmt: skip
NOISE_COLOR = "#9aa0a8"


def color_of(place: int) -> str:
    """Places beyond the palette wrap round; -1 is noise."""
    return NOISE_COLOR if place < 0 else PALETTE[place % len(PALETTE)]
