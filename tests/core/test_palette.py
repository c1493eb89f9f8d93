import numpy as np
import pytest
from scipy.spatial.distance import pdist

from clusterstudio.core.palette import NOISE_COLOR, PALETTE

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHTS = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
JUST_NOTICEABLE = 0.02  # in Oklab, as CSS Color 4 has it


@pytest.mark.parametrize("sight", SIGHTS)
def test_twenty_colours_and_the_grey_of_noise_stay_apart(sight):
    coded = np.array([list(bytes.fromhex(one[1:])) for one in (*PALETTE, NOISE_COLOR)]) / 255
    linear = np.where(coded < 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    seen = (linear @ np.transpose(SIGHTS[sight])).clip(0, 1)
    oklab = np.cbrt(seen @ np.transpose(TO_CONES)) @ np.transpose(TO_OKLAB)
    assert len(PALETTE) == 20
    assert pdist(oklab).min() > 2 * JUST_NOTICEABLE
