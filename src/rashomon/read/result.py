"""Reads hypotheses.json back into the result that was saved."""

from pathlib import Path
from typing import Any, get_type_hints

import msgspec

from rashomon.errors import InputError
from rashomon.read.decisions import parse_decision
from rashomon.result import Claim, Group, Hypothesis, Result, Statement

VERSION = 1


def read_result(path: str | Path) -> Result:
    """Return the result in a hypotheses.json, or in the output folder that holds one."""
    file = Path(path, "hypotheses.json") if Path(path).is_dir() else Path(path)
    try:
        saved = msgspec.json.decode(file.read_text(encoding="utf-8-sig"))
        if saved["version"] > VERSION:
            raise InputError(
                f"{file} has format version {saved['version']}, and this Rashomon reads up to {VERSION}. "
                "Upgrade Rashomon."
            )
        return _result(saved, file)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Give the hypotheses.json that `generate` wrote.") from None
    except (msgspec.DecodeError, ValueError, LookupError, TypeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{file} is damaged, or not a Rashomon result ({cause}). Run `generate` again.") from None


def _result(saved: dict[str, Any], file: Path) -> Result:
    groups = msgspec.convert(saved["groups"], dict[str, Group])
    statements = msgspec.convert(saved["statements"], dict[str, Statement])

    def claim(fields: dict[str, Any]) -> Claim:
        ends = {end: groups[fields[end]] for end in ("subject", "filler")}
        evidence = {side: [statements[key] for key in fields[side]] for side in ("statements", "denials")}
        return msgspec.convert(fields | ends | evidence, Claim)

    def hypothesis(fields: dict[str, Any]) -> Hypothesis:
        # JSON has no infinity and no NaN; such a figure was written as null.
        score = {name: float("nan") if value is None else value for name, value in dict(fields["score"]).items()}
        return msgspec.convert(
            fields | {"claims": [claim(each) for each in fields["claims"]], "score": score}, Hypothesis
        )

    hypotheses = tuple(map(hypothesis, saved.pop("hypotheses")))
    decisions = tuple(parse_decision(entry, str(file))[0] for entry in saved.pop("decisions"))
    forms = get_type_hints(Result)
    settings = {name: msgspec.convert(value, forms[name]) for name, value in saved.items() if name in forms}
    return Result(hypotheses=hypotheses, decisions=decisions, **settings)
