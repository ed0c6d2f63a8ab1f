"""A wing's `aero` mapping, and the surfaces that it describes."""

from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from awe.aero import surface as surfaces
from awe.aero.spacing import MeshError, Spacing
from awe.aero.surface import ForceDirection, Method, Panelling, Sections, Surface, mesh
from awe.core.arrays import Floats
from awe.core.errors import InputError, Problem, suggest
from awe.spec.airfoil import Airfoil, Share
from awe.spec.base import Angle, Name, Position, Spec, Unit, fold, refusal

MAX_PANELS = 1000
MAX_SECTIONS = MAX_PANELS + 1
_MIRROR = np.array([1.0, -1.0, 1.0])


def _read_airfoil(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return {"type": value} if fold(value) in ("inviscid", "flat_plate") else {"file": value}


class Section(Spec):
    """One chord of a surface, in the CAD frame."""

    le: Position
    """The leading edge."""
    te: Position
    """The trailing edge."""
    airfoil: Name | None = None
    """One of `airfoils`. May be left out if there is only one."""


class Flap(Spec):
    """Part of a surface's span, whose flap an actuator moves."""

    actuator: Name
    """One of `actuators`."""
    span: tuple[Share, Share] = (0, 1)
    """From and to, as shares of the way from the +y tip, or a fin's top, to the other."""
    gain: Angle = 1
    """The flap angle for an actuator value of one, positive trailing edge down."""

    @model_validator(mode="after")
    def _check_span(self) -> Self:
        if self.span[0] >= self.span[1]:
            raise refusal("this flap has no width", "Write [from, to], from 0 to 1.", "span")
        return self


class LiftingSurface(Spec):
    """The shape, airfoils and panels of one lifting surface."""

    name: Name | None = None
    geometry: str | None = None
    """An `aero_geometry` file that holds the sections and airfoils."""
    sections: Annotated[tuple[Section, ...], Field(max_length=MAX_SECTIONS)] = ()
    """From tip to tip. A particle wing takes its shape from its own points instead."""
    mirror: bool = False
    """The sections are one half, to be mirrored in the plane y = 0."""
    airfoils: tuple[Airfoil, ...] = ()
    airfoil: Annotated[Airfoil, BeforeValidator(_read_airfoil)] | None = None
    """One airfoil for every section: a mapping, a polar file, `inviscid` or `flat_plate`."""
    panels: Annotated[int, Field(ge=1, le=MAX_PANELS), Unit()] | None = None
    """40, or the nearest number that the bays between the chords share equally."""
    spacing: Spacing = "uniform"
    """`split` cuts each bay between sections equally; `given` makes each bay one panel."""
    billowing: Annotated[float, Field(ge=0, le=0.3), Unit()] = 0
    """The share of the trailing edge that is slack and bulges between the sections."""
    method: Method = "vsm"
    """`strip` leaves out all induced flow: each panel is a plate that reads its own polar."""
    force_direction: ForceDirection = "far_wake"
    """The induced flow that turns lift and drag. Some published kites need `control_point`."""
    flaps: tuple[Flap, ...] = ()
    """Its airfoils need a `flap_chord`, or polars at several flap angles."""

    @model_validator(mode="after")
    def _check_airfoils(self) -> Self:
        if self.geometry and self.sections:
            raise refusal("'sections' and 'geometry' both give the shape", "Keep one.", "geometry")
        names = [airfoil.name for airfoil in self.airfoils]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise refusal(f"two airfoils are named {repeated[0]!r}", "Rename one.", "airfoils")
        return self

    def build(
        self, name: str, rotation: Floats, shift: Floats, chords: tuple[Floats, Floats] | None
    ) -> Surface:
        """The panels, with each CAD point p at rotation @ p + shift."""
        if self.geometry or any(a.names_files for a in (self.airfoil, *self.airfoils) if a):
            remedy = "Pass it through awe.io.aero.read_aero first, or use awe.load."
            raise InputError(Problem(self.source, "this 'aero' names unread files", remedy))
        if len(self.sections) + self.mirror >= 2:
            sections = self._sections().moved(rotation, shift).in_order()
        elif chords:
            sections = Sections(*chords, (self._airfoil_of(None).build(),) * len(chords[0]))
        else:
            remedy = "Give two or more 'sections', or a 'geometry' file."
            raise InputError(Problem(self.source, f"{name!r} has no aerodynamic shape", remedy))
        try:
            return mesh(sections, self._panelling(), chords, self.name or name)
        except MeshError as error:
            found, remedy = error.args
            at = self.sections[0].source if self.sections and not chords else self.source
            raise InputError(Problem(at, f"on {name!r}, {found}", remedy)) from None

    def _panelling(self) -> Panelling:
        flaps = tuple(surfaces.Flap(flap.actuator, flap.span, flap.gain) for flap in self.flaps)
        return Panelling(
            self.panels, self.spacing, self.billowing, self.method, self.force_direction, flaps
        )

    def _sections(self) -> Sections:
        specs = [self._airfoil_of(section) for section in self.sections]
        built = {key: spec.build() for key, spec in {id(spec): spec for spec in specs}.items()}
        airfoils = [built[id(spec)] for spec in specs]
        le = np.array([section.le for section in self.sections])
        te = np.array([section.te for section in self.sections])
        if self.mirror:
            outer = np.flatnonzero(np.abs(le[:, 1]) + np.abs(te[:, 1]) > 1e-9)[::-1]
            le, te = (np.concatenate([points, points[outer] * _MIRROR]) for points in (le, te))
            airfoils += [airfoils[k] for k in outer]
        return Sections(le, te, tuple(airfoils))

    def _airfoil_of(self, section: Section | None) -> Airfoil:
        if self.airfoil:
            return self.airfoil
        by_name = {airfoil.name: airfoil for airfoil in self.airfoils}
        if section and section.airfoil:
            if section.airfoil not in by_name:
                found = f"there is no airfoil {section.airfoil!r}"
                remedy = suggest(section.airfoil, by_name)
                raise InputError(Problem(section.at("airfoil"), found, remedy))
            return by_name[section.airfoil]
        if len(by_name) != 1:
            remedy = (
                "Give one 'airfoil' for the surface, or name one of 'airfoils' in each section."
            )
            raise InputError(Problem((section or self).source, "no airfoil is chosen", remedy))
        return self.airfoils[0]


class Aero(LiftingSurface):
    """The aerodynamics of a wing."""

    scale: Annotated[float, Field(ge=0), Unit()] = 1
    """A factor on the loads in flight."""
    surfaces: Annotated[tuple[LiftingSurface, ...], Field(max_length=20)] = ()
    """More surfaces of a rigid wing, such as a tail and fins. All see each other."""

    def surface(
        self,
        name: str = "wing",
        R_b_to_c: Floats | None = None,
        origin_cad: Floats | None = None,
        chords_cad: tuple[Floats, Floats] | None = None,
    ) -> Surface:
        """The panels in the body frame, which by default is the CAD frame.

        `chords_cad` are a particle wing's leading and trailing edge points, from +y to -y.
        """
        rotation = np.eye(3) if R_b_to_c is None else R_b_to_c.T
        shift = np.zeros(3) if origin_cad is None else -rotation @ origin_cad
        chords = None
        if chords_cad:
            le, te = (np.asarray(points) @ rotation.T + shift for points in chords_cad)
            chords = le, te
        companions = tuple(
            other.build(f"{name}_{number}", rotation, shift, None)
            for number, other in enumerate(self.surfaces, 2)
        )
        surface = replace(self.build(name, rotation, shift, chords), companions=companions)
        if (count := sum(part.panels for part in surface.with_companions)) > MAX_PANELS:
            found = f"{name!r} has {count} panels, over the limit of {MAX_PANELS}"
            raise InputError(Problem(self.at("panels"), found, "Use fewer."))
        return surface
