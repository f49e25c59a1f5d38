"""Save the decisions file, one decision to a line so that it reads and compares well."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from secrets import token_hex
from typing import Any

from rashomon.decisions import Decision, Identity, Verdict
from rashomon.errors import OutputError
from rashomon.read.decisions import FORMAT, VERSION, Noted


def to_entry(decision: Decision, note: str = "") -> dict[str, Any]:
    """Return a decision as the file holds it."""
    fields = asdict(decision)
    if isinstance(decision, Verdict):
        verb = "accept" if fields.pop("accept") else "reject"
    elif isinstance(decision, Identity):
        verb = "join" if fields.pop("same") else "split"
    else:
        verb = "trust"
    return {"do": verb, **({"note": note} if note else {}), **fields}


def write_decisions(decisions: Iterable[Noted], path: str | Path) -> None:
    """Replace the file in one step, so that a crash leaves either the old decisions or the new."""
    lines = ",".join(f"\n  {json.dumps(to_entry(*noted), ensure_ascii=False)}" for noted in decisions)
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{token_hex(4)}")
    try:
        with draft.open("x", encoding="utf-8") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(f'{{"format": "{FORMAT}", "version": {VERSION}, "decisions": [{lines}\n]}}\n')
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OutputError(f"{path}: cannot save the decisions: {error.strerror}. Nothing was changed.") from None
    finally:
        draft.unlink(missing_ok=True)
