"""A user's gauge: rain, flow and other weather, from any number of files."""

from collections.abc import Collection, Sequence

import pandas as pd

from thalweg.core.errors import InputError
from thalweg.files import gaps, joins, series
from thalweg.files.columns import File, Sources, Wanted, check_options, open_files
from thalweg.files.joins import Record
from thalweg.files.options import Reading
from thalweg.files.steps import in_words
from thalweg.files.table import announce, heading

OPTIONAL = {"pet": "pet", "temperature": "air_temperature", "upstream": "upstream"}  # if named


def read_gauge(
    sources: Sources,
    reading: Reading,
    step: pd.Timedelta | None = None,
    with_flow: bool = True,
    sought: Collection[str] = (),
) -> Record:
    """At `step`, or else at the longer of the rain's and the flow's. The weather has no gaps.
    Several rain gauges are `rain_1`, `rain_2`…, and `rain` is their mean. Of the `OPTIONAL`
    weather, what is `sought` is read even if it was not named."""
    names: Sequence[str | None] = reading.names.get("rain") or (None,)
    rains = [
        Wanted(f"rain_{i + 1}" if names[1:] else "rain", "rain", n) for i, n in enumerate(names)
    ]
    others = [Wanted.of(key, kind, reading) for key, kind in OPTIONAL.items()]
    wanted = [*rains, *(each for each in others if each.column or each.key in sought)]
    wanted += [
        Wanted.of("flow", "flow", reading)._replace(may_be_stage=not reading.datum)
    ] * with_flow
    files = open_files(sources, wanted, reading)
    check_options(files, reading)
    gather = _beside_the_meter if with_flow and reading.goes_on_as_tips else series.gather
    found = gather(files, wanted, ("rain", "flow"))
    own = max((s.step for s in found if s.wanted.kind == "rain" and s.step), default=None)
    if step and own and own > step:
        told = (
            f"the model was fitted at steps of {in_words(step)}, and the rain has {in_words(own)}"
        )
        if not reading.is_ahead:
            raise InputError(told)
        announce(f"{told} ahead. It is spread evenly, so short peaks will be too low")
    step = step or joins.coarsest(found, ("rain", "flow"))
    table = joins.joined(found, step, ("rain", *OPTIONAL.values()), reading)
    summary = "\n".join([*(file.summary() for file in files), joins.period(table, step)])

    gauges = gaps.from_each_other(table[[each.key for each in rains]])
    weather = table.filter(list(OPTIONAL)).assign(
        rain=gauges.mean(axis="columns") if names[1:] else gauges["rain"]
    )
    record = gaps.filled(weather.join(gauges) if names[1:] else weather, step)
    if with_flow:
        flow = table.reindex(columns=["flow"])["flow"]
        # A forecast needs its readings most where the rain is unknown.
        record["flow"] = (
            flow if reading.known_step else gaps.with_known_rain(flow, weather["rain"], step)
        )
    kept = joins.remembered(reading, found, table.index)
    labels = {s.wanted.key: [s.label] for s in found if not s.wanted.column}
    return Record(record, step, kept.model_copy(update={"names": labels | kept.names}), summary)


def axis_label(reading: Reading) -> str:
    """The flow's column, and its unit unless the name has it."""
    name, unit = reading.names["flow"][0], reading.usual_units.get("flow")
    return f"{name} ({unit})" if unit and not heading(name)[1] else name


def _beside_the_meter(
    files: list[File], wanted: list[Wanted], needed: Collection[str]
) -> list[series.Series]:
    """A bucket that lists no tips was dry for as long as the meter ran."""
    absent = [w for w in wanted if w.kind == "rain" and not any(file.find(w) for file in files)]
    found = series.gather(files, [each for each in wanted if each not in absent], needed)
    if not (flows := [each for each in found if each.wanted.kind == "flow"]):
        return series.gather(files, wanted, needed)
    ends = pd.DatetimeIndex([time for each in flows for time in each.values.index[[0, -1]]])
    dry = pd.Series(0.0, ends.sort_values())
    return [
        each._replace(values=pd.concat([each.values, dry]).sort_index(kind="stable"))
        if each.step is None and each.values.index.tz == ends.tz
        else each
        for each in found
    ] + [series.Series(each, flows[0].file, dry, None, each.key, "") for each in absent]
