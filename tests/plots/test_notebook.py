import html
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import xarray as xr

import awe
from awe.io.load import load_text
from awe.plots.notebook import dataset_html, show_results


def test_a_system_its_trim_and_its_model_show_their_figures(marked_flight, markup):
    system = load_text(marked_flight.input, "marked.yaml")
    point = awe.trim(system)
    cards = [one._repr_html_() for one in (system, point, point.linear_model)]
    assert f"{system.mass:.4g} kg" in cards[0] and "image/png" in cards[0]
    assert f"{point.value('tether_force'):.4g} N" in cards[1] and "image/png" in cards[1]
    assert "modes grow" in cards[2] and html.escape(markup, quote=False) in cards[2]
    assert not any(markup in card for card in cards)


def test_a_result_says_that_it_failed_and_folds_its_input_away(marked_flight):
    card = dataset_html(marked_flight.assign_attrs(status="ground", message="It fell."))
    assert card.index("This run failed.") < card.index("tether_force")
    assert "characters of YAML" in card and "youngs_modulus" not in card
    assert "youngs_modulus" in marked_flight.input


def test_other_datasets_keep_their_own_view():
    assert "awe" not in dataset_html(xr.Dataset({"a": 1}))


def test_ipython_is_told_of_the_class_that_results_have(monkeypatch):
    formatter = MagicMock()
    shell = SimpleNamespace(display_formatter=SimpleNamespace(formatters={"text/html": formatter}))
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    show_results()
    formatter.for_type_by_name.assert_called_once_with(
        xr.Dataset.__module__, "Dataset", dataset_html
    )
