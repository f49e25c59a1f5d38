"""Names reduced to keys that agree across case, accents and scripts, and to stems that find near spellings."""

import polars as pl
from anyascii import anyascii

STEM_LENGTH = 4


def fold(names: pl.Series) -> pl.Series:
    """Return lower-case ASCII words joined by single spaces: "Николас Мадуро" gives "nikolas maduro"."""
    foreign = names.filter(names.str.len_bytes() != names.str.len_chars()).unique()
    if len(foreign):
        names = names.replace(foreign, [anyascii(name) for name in foreign])
    words = names.str.to_lowercase().str.replace_all("['`.]", "").str.replace_all("[^a-z0-9]+", " ")
    return words.str.strip_chars()


def sound(keys: pl.Expr) -> pl.Expr:
    """Merge the letters on which transliterations differ, so that "nicolas" and "nikolas" agree."""
    spelt = ["sch", "kh", "ph", "ts", "tz", "qu", "c", "q", "w", "y", "j", "z", "x"]
    heard = ["sh", "h", "f", "s", "s", "k", "k", "k", "v", "i", "i", "s", "ks"]
    doubles = "abdefgiklmnoprstuv"
    merged = keys.str.replace_many(spelt, heard, leftmost=True)
    return merged.str.replace_many([letter * 2 for letter in doubles], list(doubles))


def stems(keys: pl.Series) -> pl.DataFrame:
    """Return rows of the `stems` table: each key under the first consonants of each word, and under its initials."""
    key = pl.col("key")
    frame = keys.alias("key").unique().to_frame().filter(key != "")
    skeleton = sound(key).str.replace_all(r"\B[aeiouh]", "")
    words = frame.select(skeleton.str.split(" ").alias("stem"), key).explode("stem")
    initials = frame.filter(key.str.contains(" ")).select(
        key.str.replace_all(r"\b(of|the|and|for|de|la|del)\b|\B\w| ", "").alias("stem"), key
    )
    short = frame.filter(key.str.len_bytes() <= 6).select(key.alias("stem"), key)  # it may be initials itself
    return pl.concat([words.with_columns(pl.col("stem").str.head(STEM_LENGTH)), initials, short]).unique()
