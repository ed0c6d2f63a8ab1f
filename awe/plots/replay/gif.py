"""A run as an animated GIF."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from PIL import Image

from awe.core.arrays import Floats
from awe.core.errors import InputError, Problem, Source
from awe.core.files import atomic_path
from awe.plots.replay.stage import TENSION_COLOURS, TENSION_POWER, TRAIL_SECONDS, Stage
from awe.plots.saving import missing_glyphs_as_boxes
from awe.plots.sketch import name_of

MAX_FRAMES = 2400
_FRAME_SECONDS = 0.05
_USUAL_SECONDS = 15.0
_LAST_FRAME_SECONDS = 2.0
_INK, _GRID, _TRAIL, _FAILURE = "#22303c", "#dde3e8", "#8fa3b5", "#b42318"
_MOST_TRAIL_POINTS = 300


def write_gif(stage: Stage, path: Path, speed: float | None = None, ending: str = "") -> None:
    """At `speed` times real time: by default 1, or what fits the run into 15 s.

    `ending` says why a run ended early. The last frame then shows it, and stays a while.
    """
    time = stage.motion.time
    duration = time[-1] - time[0]
    speed = max(1.0, duration / _USUAL_SECONDS) if speed is None else speed
    at = Source(path="speed")
    if not 0 < speed < np.inf:
        raise InputError(Problem(at, f"{speed:g} is no speed", "Give a number above 0."))
    if (steps := np.ceil(duration / (speed * _FRAME_SECONDS) - 1e-6)) > MAX_FRAMES:
        found = f"the GIF would have more than the limit of {MAX_FRAMES:,} frames"
        raise InputError(Problem(at, found, "Play it faster, or take a shorter part of the run."))
    wanted = np.linspace(time[0], time[-1], int(steps) + 1)
    samples = np.interp(wanted, time, np.arange(len(time))).round().astype(int)
    seconds = [_FRAME_SECONDS] * int(steps) + [_LAST_FRAME_SECONDS if ending else _FRAME_SECONDS]
    with missing_glyphs_as_boxes(), atomic_path(path) as scratch:
        frames = _Film(stage, speed, ending).frames(samples)
        next(frames).save(
            scratch,
            "GIF",
            save_all=True,
            append_images=frames,
            duration=[1000 * one for one in seconds],
            loop=0,
        )


class _Film:
    def __init__(self, stage: Stage, speed: float, ending: str) -> None:
        self._stage, self._speed, self._ending = stage, speed, name_of(ending)
        figure = Figure(figsize=(8, 4), dpi=100)
        self._canvas: Any = FigureCanvasAgg(figure)
        norm = PowerNorm(TENSION_POWER, 0, stage.peak_tension or 1)
        colours = ScalarMappable(norm, TENSION_COLOURS)
        boxes = [(0.01, 0.03, 0.56, 0.88), (0.58, 0.03, 0.3, 0.88)]
        boxes = boxes if stage.has_close_up else [(0.01, 0.03, 0.87, 0.88)]
        self._views = [
            _View(figure.add_axes(box), stage, colours, close_up=bool(k))
            for k, box in enumerate(boxes)
        ]
        if stage.peak_tension:
            bar = figure.colorbar(colours, figure.add_axes((0.895, 0.15, 0.015, 0.66)))
            bar.ax.tick_params(labelsize=8)
            bar.ax.set_title("tension (N)", fontsize=9, loc="left", x=-0.6, pad=10)
        figure.text(0.02, 0.02, f"grid of {stage.grid_step:g} m", color=_TRAIL, fontsize=8)
        self._canvas.draw()
        self._backdrop = self._canvas.copy_from_bbox(figure.bbox)
        self._caption = figure.text(0.02, 0.97, "", va="top", fontsize=10, wrap=True)

    def frames(self, samples: np.ndarray) -> Iterator[Image.Image]:
        """With one palette, so that each frame stores only what has changed."""
        spread = samples[np.linspace(0, len(samples) - 1, 4).astype(int)]
        palette = Image.fromarray(np.vstack([self._draw(sample) for sample in spread]))
        palette = palette.quantize(96, Image.Quantize.MAXCOVERAGE)
        for sample in samples:
            yield Image.fromarray(self._draw(sample)).quantize(
                palette=palette, dither=Image.Dither.NONE
            )

    def _draw(self, sample: int) -> np.ndarray:
        time = self._stage.motion.time
        self._canvas.restore_region(self._backdrop)
        vertices_w = self._stage.rig.vertices_w([sample])[0]
        for view in self._views:
            view.draw(sample, vertices_w)
        pace = f", at {self._speed:.3g} times real time" * (self._speed != 1)
        self._caption.set(text=f"t = {time[sample]:.1f} s{pace}", color=_INK)
        if self._ending and sample == len(time) - 1:
            self._caption.set(text=self._ending, color=_FAILURE)
        self._canvas.figure.draw_artist(self._caption)
        return np.array(self._canvas.buffer_rgba())[..., :3]


class _View:
    """A parallel projection of the whole scene, or of the first wing or body as it moves."""

    def __init__(self, axes: Any, stage: Stage, colours: ScalarMappable, close_up: bool) -> None:
        self._axes, self._stage, self._colours = axes, stage, colours
        self._focus = stage.foci[0] if close_up else None
        right_w = np.array([-np.sin(stage.yaw), np.cos(stage.yaw), 0])
        level_w = np.cos(stage.pitch) * np.array([np.cos(stage.yaw), np.sin(stage.yaw)])
        eye_w = np.array([*level_w, np.sin(stage.pitch)])
        self._R_view_to_w = np.column_stack([right_w, np.cross(eye_w, right_w), eye_w])
        axes.set_axis_off()
        if self._focus:
            middle, reach = np.zeros(2), np.full(2, self._focus.radius)
        else:
            grid = (stage.grid_w @ self._R_view_to_w)[..., :2]
            seen = np.vstack([(stage.outline_w @ self._R_view_to_w)[:, :2], *grid])
            middle, reach = (seen.min(axis=0) + seen.max(axis=0)) / 2, np.ptp(seen, axis=0) / 2
            axes.add_collection(LineCollection(list(grid), colors=_GRID, lw=0.8))
        reach = 1.04 * axes.bbox.size * (reach / axes.bbox.size).max()
        axes.set(xlim=middle[0] + reach[0] * np.array([-1, 1]))
        axes.set(ylim=middle[1] + reach[1] * np.array([-1, 1]))
        self._trails = LineCollection([], colors=_TRAIL, lw=0.9)
        self._faces = PolyCollection([], lw=0.3)
        self._struts = LineCollection([], colors=_INK, lw=1.5, capstyle="round")
        self._lines = LineCollection([], lw=1.2)
        for collection in self._trails, self._faces, self._struts, self._lines:
            axes.add_collection(collection, autolim=False)
        (self._dots,) = axes.plot([], [], "o", color=_INK, ms=3, scalex=False, scaley=False)

    def draw(self, sample: int, vertices_w: Floats) -> None:
        stage, rig, motion = self._stage, self._stage.rig, self._stage.motion
        centre_w = vertices_w[self._focus.centre] if self._focus else 0
        seen = (vertices_w - centre_w) @ self._R_view_to_w
        corners = seen[np.array(rig.faces, int).reshape(-1, 4)]
        order = np.argsort(corners[..., 2].mean(axis=1))
        normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
        facing = abs(normals[:, 2]) / (np.linalg.norm(normals, axis=1) + 1e-300)
        fills = np.reshape(rig.colours, (-1, 4)).clip(0, 1)
        fills[:, :3] *= 0.7 + 0.3 * facing[:, None]
        self._faces.set(verts=corners[order, :, :2], fc=fills[order], ec=fills[order])
        self._struts.set_segments(list(seen[np.array(rig.struts, int), :2]))
        self._lines.set_segments(list(seen[np.array(rig.lines, int), :2]))
        tension = motion.tension[sample]
        taut = self._colours.to_rgba(tension.clip(0))
        self._lines.set(color=np.where(tension[:, None] > 0, taut, (0.6, 0.6, 0.6, 1)))
        if not self._focus:
            first = np.searchsorted(motion.time, motion.time[sample] - TRAIL_SECONDS)
            recent = np.arange(sample, first - 1, -1 - (sample - first) // _MOST_TRAIL_POINTS)
            trails = motion.pos_w[recent][:, stage.trails] @ self._R_view_to_w[:, :2]
            self._trails.set_segments(list(trails.swapaxes(0, 1)))
            self._dots.set_data(*seen[stage.trails + rig.fixed, :2].T)
        for artist in self._trails, self._lines, self._faces, self._struts, self._dots:
            self._axes.draw_artist(artist)
