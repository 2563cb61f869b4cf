"""The file that one forecast leaves for the next: the past as it was read, and the model's state
shortly before its end. So later files may be short, may overlap it, and may revise it."""

from pathlib import Path
from typing import NamedTuple, TypeGuard

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import BaseModel

from thalweg.core import stored
from thalweg.core.atomic import staged
from thalweg.core.errors import InputError
from thalweg.core.model import SPREAD, State, moment
from thalweg.files import gaps

FORMAT = 1
LONGEST_BREAK = pd.Timedelta(days=25)  # a mistyped month or year must not enter a state
ANEW = "Check the dates, or start a new state from the whole record"


class Carried(NamedTuple):
    """`model` is the fingerprint of its owner, and `unit` that of the user's flow."""

    model: str
    past: xr.Dataset
    unit: float
    checkpoint: State | None = None

    def save(self, path: Path) -> None:
        past = self.past.assign_coords(time=_in_utc(self.past)).drop_attrs(deep=False)
        parts = {
            "/": xr.Dataset(
                attrs={"thalweg_state": FORMAT, "model": self.model, "unit": self.unit}
            ),
            "past": past,
        }
        parts |= {} if self.checkpoint is None else {"state": self.checkpoint}
        with staged(path) as draft:
            xr.DataTree.from_dict(parts).to_netcdf(draft, engine="netcdf4")


def fingerprint(contents: BaseModel, *networks: stored.Weights) -> str:
    """Settings at their defaults do not count, so that a later release may add some."""
    settings = contents.model_dump(mode="json", exclude_defaults=True)
    return stored.checksum(settings, stored.joined(list(networks)))


def exists(path: Path | str | None) -> TypeGuard[Path | str]:
    return path is not None and Path(path).exists()


def resumed(
    path: Path | str | None, model: str, new: xr.Dataset, step: pd.Timedelta, unit: float = 1
) -> Carried:
    """What is in `path`, if that exists, with the `new` rows in place of its own."""
    if not exists(path):
        return Carried(model, new, unit)
    _, old, old_unit, checkpoint = _load(Path(path), model)
    if not np.isclose(unit, old_unit):
        raise InputError(
            f"{path} was made from flows in another unit; give the same --flow-unit and --area"
        )
    zone, new = new.indexes["time"].tz, new.assign_coords(time=_in_utc(new))
    before, after = old.indexes["time"], new[_series(new)].dropna("time", how="all").indexes["time"]
    if after[-1] < before[-1]:
        raise InputError(
            f"{path} has the past up to {before[-1]}, and these files end before that. {ANEW}"
        )
    if after[0] - before[-1] > LONGEST_BREAK:
        raise InputError(
            f"{path} ends at {before[-1]}, and these files begin only at {after[0]}. {ANEW}"
        )
    if (after[0] - before[0]) % step:
        raise InputError(f"the times of these files lie between those of {path}")
    times = pd.date_range(min(before[0], after[0]), after[-1], freq=step, name="time")
    past = _filled(_merged(with_gaps(old), with_gaps(new), times), step)
    if checkpoint is not None and not _is_same_until(checkpoint["next"].values, old, past):
        checkpoint = None
    if zone:
        past = past.assign_coords(time=times.tz_localize("UTC").tz_convert(zone))
    return Carried(model, past, unit, checkpoint)


def _merged(old: xr.Dataset, new: xr.Dataset, times: pd.DatetimeIndex) -> xr.Dataset:
    """A blank keeps the old value, and a new cast replaces all of its day's."""
    old, new = xr.align(old.reindex(time=times), new.reindex(time=times), join="outer")
    past = old.assign({name: new[name] for name in new if name not in old})
    for name in set(old) & set(new):
        is_new = new[name].notnull().any([dim for dim in new[name].dims if dim != "time"])
        past[name] = new[name].where(is_new, old[name])
    return past


def _filled(past: xr.Dataset, step: pd.Timedelta) -> xr.Dataset:
    table = pd.DataFrame({name: past[name].values for name in _series(past)}, past.indexes["time"])
    filled = gaps.filled(table, step)
    if "process" in past:
        past = past.assign(process=past["process"].interpolate_na("time"))
    return past.assign({name: ("time", values.to_numpy()) for name, values in filled.items()})


def _is_same_until(end: np.ndarray, old: xr.Dataset, new: xr.Dataset) -> bool:
    names = [*_series(old), *["process"] * ("process" in old)]
    earlier = (past[names].isel(time=past["time"].values < end) for past in (old, new))
    return xr.Dataset.equals(*earlier)


def _series(past: xr.Dataset) -> list[str]:
    """The weather that has one value a step."""
    return [str(name) for name in past if name != "flow" and past[name].ndim == 1]


def _load(path: Path, model: str) -> Carried:
    try:
        with xr.open_datatree(path, engine="netcdf4") as tree:
            version, owner, unit = (tree.attrs[k] for k in ("thalweg_state", "model", "unit"))
            parts = {
                name: part.to_dataset().load().drop_encoding()
                for name, part in tree.children.items()
            }
    except (OSError, KeyError):
        raise InputError(f"{path} is no state of a forecast, or it is damaged") from None
    if version > FORMAT:
        raise InputError(f"{path} has format {version}; upgrade thalweg, which reads {FORMAT}")
    if owner != model:
        raise InputError(
            f"{path} is the state of another model; start a new one from the whole record"
        )
    return Carried(model, parts["past"], unit, parts.get("state"))


def with_gaps(past: xr.Dataset) -> xr.Dataset:
    """As before they were filled, which the whole record can do better."""
    spreads = [str(name) for name in past if str(name).endswith(SPREAD)]
    emptied = {(name := s.removesuffix(SPREAD)): past[name].where(past[s] == 0) for s in spreads}
    return past.assign(emptied).drop_vars(spreads)


def _in_utc(past: xr.Dataset) -> pd.DatetimeIndex:
    return moment(past.indexes["time"]).as_unit("ns")
