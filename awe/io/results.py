"""Result files: netCDF, with the format's version, the product's and the full input."""

from pathlib import Path
from typing import TYPE_CHECKING

from awe.core.errors import InputError, Problem, Source
from awe.core.files import atomic_path

if TYPE_CHECKING:
    import xarray as xr

RESULT_FORMAT = 1


def write_result(result: "xr.Dataset", path: str | Path) -> None:
    # HDF5 reads a slash in a name as a folder.
    result = result.rename({name: str(name).replace("/", "_") for name in result.data_vars})
    with atomic_path(path) as scratch:
        result.to_netcdf(scratch, engine="h5netcdf")


def load_result(path: str | Path) -> "xr.Dataset":
    """Read a result that `awe simulate` or `Dataset.to_netcdf` wrote."""
    import xarray as xr

    at, remedy = Source(str(path)), "Give a file written by `awe simulate -o`."
    if not Path(path).is_file():
        raise InputError(Problem(at, "there is no such file", remedy))
    try:
        result = xr.load_dataset(path, engine="h5netcdf", decode_timedelta=False)
    except (OSError, ValueError):
        raise InputError(Problem(at, "this is no netCDF file, or it is damaged", remedy)) from None
    version = result.attrs.get("format_version")
    if version is None or "awe_version" not in result.attrs:
        raise InputError(Problem(at, "this is not a result of awe", remedy))
    if version > RESULT_FORMAT:
        found = f"its format, {version}, is newer than this awe reads"
        raise InputError(Problem(at, found, "Upgrade awe."))
    return result
