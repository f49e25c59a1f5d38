"""Find the rival accounts of an event in a knowledge graph of conflicting reports.

graph = rashomon.open_graph("kb.ttl.gz")
result = rashomon.generate(graph, rashomon.read_need("need.xml"))
result.save("out")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rashomon.api import ask, generate
    from rashomon.decisions import Identity, Trust, Verdict
    from rashomon.errors import RashomonError
    from rashomon.graph.build import build_index, open_graph
    from rashomon.read.decisions import read_decisions
    from rashomon.read.need import read_need
    from rashomon.read.result import read_result

__version__ = "0.1.0"
__all__ = [
    "Identity",
    "RashomonError",
    "Trust",
    "Verdict",
    "ask",
    "build_index",
    "generate",
    "open_graph",
    "read_decisions",
    "read_need",
    "read_result",
]
_MODULES = ("errors", "decisions", "read.decisions", "read.need", "read.result", "graph.build", "api")


def __getattr__(name: str) -> Any:
    """Import a public name when it is first used, the light modules first, so that `--help` starts at once."""
    if name in __all__:
        return next(vars(found)[name] for m in _MODULES if name in vars(found := import_module(f"rashomon.{m}")))
    raise AttributeError(f"module 'rashomon' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
