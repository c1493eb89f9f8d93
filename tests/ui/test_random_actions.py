import pytest

from tests.ui.monkey import Monkey


@pytest.mark.parametrize("seed", [1, 2])
def test_views_state_and_exports_agree_after_any_action(window, tmp_path, seed):
    monkey = Monkey(window, tmp_path, seed)
    try:
        for _ in range(120):
            monkey.act()
    finally:
        print(*monkey.lately, sep="\n")
