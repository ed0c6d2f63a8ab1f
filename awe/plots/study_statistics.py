"""Figures that sum a study up: tornadoes, distributions, and an optimiser's history."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from awe.plots.study_panels import Series, add_legend, mark_statuses, panels, word
from awe.plots.text import literal

if TYPE_CHECKING:
    import xarray as xr

_MOST_BARS = 20
_MOST_RESULTS = 9


def _ranked(study: "xr.Dataset") -> tuple[Figure, Iterator[tuple[Axes, "xr.Dataset", np.ndarray]]]:
    """A panel for each result, with its figures from the highest rank down, and their rows."""
    count, bars = (
        min(study.sizes["result"], _MOST_RESULTS),
        min(study.sizes["parameter"], _MOST_BARS),
    )
    figure, made = panels(count, min(count, 2), height=1.2 + 0.45 * bars)
    figure.set_figwidth(7 * min(count, 2))

    def each() -> Iterator[tuple[Axes, "xr.Dataset", np.ndarray]]:
        for k, axes in enumerate(made):
            one = study.drop_dims("case").isel(result=k).sortby("rank").head(parameter=bars)
            label = Series(one["result"].item(), np.zeros(0), one["result_units"].item()).label
            axes.set(title=label, ylim=(bars - 0.4, -0.6))
            axes.set_yticks(range(bars), [literal(name) for name in one["parameter"].values])
            yield axes, one, np.arange(bars)

    return figure, each()


def plot_tornado(study: "xr.Dataset") -> Figure:
    figure, each = _ranked(study)
    for axes, one, rows in each:
        nominal = one["nominal"].item()
        if np.isnan(nominal):
            nominal = np.nan_to_num(one["at_low"].median().item())
        for end, shift, colour in ("low", -0.17, "C0"), ("high", 0.17, "C1"):
            changes = one[f"at_{end}"].values - nominal
            lengths = np.nan_to_num(changes, posinf=0, neginf=0)
            bars = axes.barh(
                rows + shift, lengths, 0.34, nominal, color=colour, label=f"input {end}"
            )
            inputs = zip(one[f"{end}_input"].values.tolist(), np.isnan(changes), strict=True)
            texts = [word(value) + ": no result" * bool(failed) for value, failed in inputs]
            axes.bar_label(bars, texts, padding=3, fontsize="x-small")
        axes.axvline(nominal, color="k", lw=0.8)
        axes.use_sticky_edges = False
        axes.margins(x=0.15)
    add_legend(figure)
    return figure


def plot_variance_shares(study: "xr.Dataset") -> Figure:
    figure, each = _ranked(study)
    for axes, one, rows in each:
        for order, shift, label in ("first", -0.17, "alone"), ("total", 0.17, "with others"):
            shares, errors = (one[f"{order}_order{part}"].values for part in ("", "_error"))
            axes.barh(rows + shift, shares, 0.34, xerr=np.nan_to_num(errors), label=label)
        axes.set(xlabel="share of the variance")
    add_legend(figure)
    return figure


def plot_drivers(inputs: Sequence[Series], results: Sequence[Series]) -> Figure:
    """Spearman's rank correlation of each result with each input."""
    import pandas as pd

    table = pd.DataFrame({one.name: one.values.ravel() for one in inputs})
    bars = min(len(inputs), _MOST_BARS)
    figure, made = panels(len(results), min(len(results), 2), height=1.2 + 0.35 * bars)
    for axes, result in zip(made, results, strict=True):
        with np.errstate(invalid="ignore", divide="ignore"):
            found = table.rank().corrwith(pd.Series(result.values.ravel()).rank()).fillna(0)
        found = found.sort_values(key=abs).tail(bars)
        axes.barh(range(bars), found, color=["C0" if value < 0 else "C1" for value in found])
        axes.set_yticks(range(bars), [literal(name) for name in found.index])
        axes.set(
            title=result.label,
            xlabel="rank correlation",
            xlim=(-1, 1),
            xticks=np.linspace(-1, 1, 5),
        )
    return figure


def plot_distributions(results: Sequence[Series]) -> Figure:
    figure, made = panels(len(results))
    for axes, result in zip(made, results, strict=True):
        values = result.values[np.isfinite(result.values)]
        if len(values):
            is_constant = np.ptp(values) <= 1e-9 * abs(values).max()
            bins = 1 if is_constant else min(40, 1 + int(np.sqrt(len(values))))
            axes.hist(values[:1].repeat(len(values)) if is_constant else values, bins, alpha=0.7)
            low, median, high = np.quantile(values, [0.05, 0.5, 0.95])
            axes.axvline(median, color="k", label="median")
            axes.axvspan(low, high, color="0.9", zorder=0, label="5% to 95%")
        missing = result.values.size - len(values)
        axes.set(
            xlabel=result.label, ylabel="cases" + f" ({missing} have no result)" * bool(missing)
        )
    add_legend(figure)
    return figure


def plot_history(
    study: "xr.Dataset", aim: Series, inputs: Sequence[Series], bounds: Mapping[str, list[float]]
) -> Figure:
    has_limits = "slack" in study
    figure, made = panels(2 + has_limits, 1, height=2.6)
    figure.set_figwidth(9)
    cases, feasible = study["case"].values, study["feasible"].values.astype(bool)
    better = np.fmax if study.attrs["sense"] == "maximize" else np.fmin
    top = made[0]
    top.plot(cases[feasible], aim.values[feasible], "o", ms=4, label="feasible")
    if (~feasible).any():
        top.plot(
            cases[~feasible],
            aim.values[~feasible],
            "o",
            ms=4,
            color="0.6",
            mfc="none",
            label="not feasible",
        )
    so_far = better.accumulate(np.where(feasible, aim.values, np.nan))
    top.step(cases, so_far, "k", lw=1, where="post", label="best so far")
    mark_statuses(top, cases, aim.values, study["status"].values)
    top.set(ylabel=aim.label)
    for one, (low, high) in zip(inputs, bounds.values(), strict=True):
        made[1].plot(
            cases, (one.values - low) / (high - low), ".-", lw=0.5, label=literal(one.name)
        )
    made[1].set(ylabel="share of the range", ylim=(-0.05, 1.05))
    if has_limits:
        for text, slack in zip(study["constraint"].values, study["slack"].values.T, strict=True):
            largest = max(abs(slack[abs(slack) < 1e20]), default=0) or 1
            made[2].plot(cases, (slack / largest).clip(-1, 1), ".-", lw=0.5, label=literal(text))
        made[2].axhline(0, color="k", lw=0.8)
        made[2].set(ylabel="slack, over its largest")
    for axes in made:
        if "best" in study.attrs:
            axes.axvline(study.attrs["best"], color="gold", zorder=0)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
        axes.set(xlabel="case", xlim=(-1, len(cases)))
        axes.label_outer()
    return figure
