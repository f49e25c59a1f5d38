"""Read which incident each source is about, from a CSV file with the columns `source` and `incident`."""

from pathlib import Path

import polars as pl

from rashomon.errors import InputError


def read_incidents(path: Path) -> dict[str, str]:
    """Return each source's incident. Other columns are ignored, and a source with an empty cell stands alone."""
    try:
        cells = pl.read_csv(path.read_bytes(), infer_schema=False).rename(lambda name: name.strip().casefold())
        rows = cells.select(pl.col("source", "incident").str.strip_chars().replace("", None)).drop_nulls().rows()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"{path} is not a list of incidents. Save it as UTF-8 CSV, with commas, under the header source,incident."
        ) from error
    incidents: dict[str, str] = {}
    for source, incident in rows:
        if incidents.setdefault(source, incident) != incident:
            raise InputError(f"{path} puts {source!r} in both {incidents[source]!r} and {incident!r}. Keep one.")
    return incidents
