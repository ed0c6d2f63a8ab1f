import pytest

import awe
from awe.plots.run import plot_run

FALLING = [
    {"points": [{"name": r"$\frac{$ <b>", "pos_cad": [0, 0, 0], "extra_mass": 1}]},
    {"bodies": [{"name": "_b", "pos": [0, 0, 0], "mass": 1, "inertia": [1, 1, 1]}]},
]


@pytest.mark.parametrize("blocks", FALLING)
def test_lone_part_is_drawn_under_any_name(blocks, tmp_path):
    figure = plot_run(awe.simulate(awe.SystemStructure(**blocks), 1))
    figure.savefig(tmp_path / "run.png")
    assert figure.axes[-1].lines[-1].get_ydata()[-1] == pytest.approx(-9.81 / 2)
