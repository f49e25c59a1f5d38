"""Runs one query over every hypothesis of an output folder."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from rashomon.errors import InputError, suggest
from rashomon.query.hypotheses import find_hypotheses
from rashomon.query.responses import respond, to_xml
from rashomon.query.rows import FORMATS, stack
from rashomon.query.sparql import Sparql
from rashomon.query.tables import TABLES
from rashomon.read.need import read_needs
from rashomon.write.files import publish


@dataclass(frozen=True)
class Answers:
    """What a query found, as text in the format that was asked for."""

    text: str  # for all hypotheses together
    by_hypothesis: dict[str, str]
    file_name: str
    summary: tuple[str, ...]
    errors: tuple[str, ...] = ()  # about single queries of an XML file; the others still ran

    def save(self, out: str | Path) -> None:
        """Write a file for each hypothesis, in a folder named for it, in place of this query's earlier answers."""
        files = ((f"{name}/{self.file_name}", text.encode()) for name, text in self.by_hypothesis.items())
        publish(Path(out), files, ledger=f".rashomon-{self.file_name}.json")


def run_query(hypotheses: str | Path, query: str | Path = "graph", format: str | None = None) -> Answers:
    """Query a folder of hypotheses, or one file.

    `query` is "graph" or "temporal" for NIST's tables, an .xml file of graph queries, or a file of SPARQL.
    `format` is "tsv" (the default), "csv" or "json"; graph queries are always answered in XML.
    """
    paths = find_hypotheses(hypotheses)
    stems = Counter(path.stem for path in paths)  # a folder of several runs may repeat a name
    named = {
        path.stem if stems[path.stem] == 1 else path.relative_to(hypotheses).with_suffix("").as_posix(): path
        for path in paths
    }
    if query not in TABLES and not Path(query).is_file():
        raise InputError(f"{query} is neither a file nor a table ({', '.join(TABLES)}).{suggest(str(query), TABLES)}")
    if Path(query).suffix.lower() == ".xml":
        if format:
            raise InputError(f"{query} holds graph queries, whose responses are always XML. Leave out the format.")
        return _graph_queries(named, Path(query))
    format = format or "tsv"
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose one of {', '.join(FORMATS)}.")
    run = TABLES[str(query)] if query in TABLES else Sparql(query)
    tables = {name: run(path) for name, path in named.items()}
    together = next(iter(tables.values())) if Path(hypotheses).is_file() else stack(tables)
    return Answers(
        FORMATS[format](together),
        {name: FORMATS[format](table) for name, table in tables.items()},
        f"{Path(query).name}.{format}",
        (f"Hypotheses: {len(paths)}. Rows: {len(together.rows)}.",),
    )


def _graph_queries(paths: dict[str, Path], file: Path) -> Answers:
    errors: list[InputError] = []
    queries = read_needs(file, on_error=errors.append)
    found = {name: respond(queries, path) for name, path in paths.items()}
    responses = [response for each in found.values() for response in each]
    answered = {response.query for response in responses}
    summary = [f"Hypotheses: {len(paths)}. Queries answered: {len(answered)} of {len(queries) + len(errors)}."]
    summary += [f"No answer: {query.id}" for query in queries if query.id not in answered]
    return Answers(
        to_xml(responses) if responses else "",
        {name: to_xml(each) for name, each in found.items() if each},
        f"{file.stem}.responses.xml",
        tuple(summary),
        tuple(map(str, errors)),
    )
