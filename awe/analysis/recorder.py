"""Samples of a running Machine, and the Dataset that they make."""

from typing import TYPE_CHECKING, Any

import numpy as np

from awe.analysis.channels import Channel, Channels
from awe.core.arrays import Floats

if TYPE_CHECKING:
    import xarray as xr

_NUMBERS_PER_PAGE = 1 << 17


class Recorder:
    def __init__(self, channels: Channels, memory: Floats) -> None:
        self._channels, self._memory = channels, memory
        self._by_name = {channel.name: channel for channel in channels.all}
        places = np.concatenate([np.ravel(channel.places) for channel in channels.all])
        self._places = np.unique(places)
        self.width = len(self._places)
        """How many numbers a sample holds."""
        self._page_shape = (1 + _NUMBERS_PER_PAGE // self.width, self.width)
        self._pages: list[Floats] = []
        self.times: list[float] = []

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def record(self, time: float) -> None:
        row = len(self.times) % self._page_shape[0]
        if row == 0:
            self._pages.append(np.empty(self._page_shape))
        self._memory.take(self._places, out=self._pages[-1][row], mode="clip")
        self.times.append(time)

    def present(self, name: str) -> Floats:
        channel = self._by_name[name]
        return channel.convert(self._memory[channel.places][None])[0]

    def dataset(self, attributes: dict[str, Any]) -> "xr.Dataset":
        import xarray as xr

        variables = {
            channel.name: (
                ("time", *channel.dims),
                self._samples(channel),
                {"units": channel.units},
            )
            for channel in self._channels.all
            if np.size(channel.places)
        }
        dims = {dim for dims, _, _ in variables.values() for dim in dims}
        labels = {dim: names for dim, names in self._channels.labels.items() if dim in dims}
        time = ("time", np.array(self.times), {"units": "s"})
        ends = self._channels.segment_ends if "segment" in dims else {}
        return xr.Dataset(variables, {"time": time, **labels, **ends}, attributes)

    def _samples(self, channel: Channel) -> Floats:
        columns = np.searchsorted(self._places, channel.places)
        samples = np.concatenate([page[:, columns] for page in self._pages])
        return channel.convert(samples[: len(self.times)])
