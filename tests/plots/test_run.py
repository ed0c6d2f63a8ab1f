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


def test_rounding_errors_are_not_drawn_as_a_path():
    bob = {"name": "bob", "pos": [0, 0, 0], "mass": 1, "com": [0.1, 0, -1]}
    swing = {"name": "swing", "child": "bob", "axis": [0, 1, 0]}
    figure = plot_run(awe.simulate(awe.SystemStructure(bodies=[bob], joints=[swing]), 1))
    assert not figure.axes[1].lines[-1].get_xydata().any()


def curves_of(figure):
    return {axes.get_ylabel(): axes.lines for axes in figure.axes}


def test_readings_and_power_are_drawn_though_a_sensor_dies():
    faults = [{"type": "dead_sensor", "sensor": "gps", "start": 0}]
    run = awe.simulate(awe.load("quadcopter", {"faults": faults}), 1)
    curves = curves_of(plot_run(run))
    assert curves["power drawn (W)"][0].get_ydata() == pytest.approx(run.craft_power[:, 0].values)
    assert curves["rate (deg/s)"][2].get_ydata() == pytest.approx(
        run.gyroscope_rate[:, 0, 2].values
    )


def test_a_towed_boat_has_its_track():
    run = awe.simulate(awe.load("kite_boat"), 1)
    track = curves_of(plot_run(run))["y (m)"][-1].get_xydata()
    assert track == pytest.approx(run.body_pos_w.sel(body="boat")[:, :2].values)
