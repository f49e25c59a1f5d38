"""The one way in which the benchmarks print their figures."""

import polars as pl


def show(table: pl.DataFrame) -> None:
    """Print a whole table as Markdown."""
    with pl.Config(
        tbl_formatting="MARKDOWN",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=1000,
        fmt_str_lengths=1000,
        float_precision=3,
    ):
        print(table)
