"""The figure of a calibration."""

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

if TYPE_CHECKING:
    import xarray as xr

_COLOURS = {"unfitted": "0.55", "fitted": "C0"}


def plot_calibration(result: "xr.Dataset") -> Figure:
    """Each measure of each cycle, simulated against logged."""
    figure = Figure(figsize=(13, 3.8), layout="constrained")
    panels = figure.subplots(1, result.sizes["measure"])
    for axes, name in zip(panels, result.measure.values, strict=True):
        one = result.sel(measure=name)
        for model in result.model.values:
            for fitted_on, label in (True, f"{model}, cycles of the fit"), (False, model):
                cycles = one.sel(model=model).isel(cycle=one.fitted_on.values == fitted_on)
                if cycles.sizes["cycle"]:
                    colour = _COLOURS[model]
                    fill = "none" if fitted_on else colour
                    axes.plot(
                        cycles.measured, cycles.simulated, "o", c=colour, mfc=fill, label=label
                    )
        axes.update_datalim([(0, 0)])
        axes.axline((0, 0), slope=1, color="k", lw=0.8)
        title = f"{name.replace('_', ' ')} ({one['units'].item()})"
        axes.set(title=title, xlabel="logged", ylabel="simulated")
        axes.grid(alpha=0.3)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
