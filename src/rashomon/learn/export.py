"""Torch modules as ONNX graphs."""

import copy
import logging
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import nn


class Part(NamedTuple):
    """A module, inputs that it accepts, and for each input its axes: a name where the length varies, else a dash."""

    module: nn.Module
    inputs: Sequence[Any]
    axes: list[str]


def to_onnx(part: Part) -> bytes:
    """Return the graph, without the exporter's notes: those hold paths of the machine that trained it."""
    inputs = tuple(torch.from_numpy(array).contiguous() for array in part.inputs)
    shapes: Any = torch.export.ShapesCollection()  # type: ignore[no-untyped-call]
    for tensor, axes in zip(inputs, part.axes, strict=True):
        shapes[tensor] = {at: torch.export.Dim.DYNAMIC for at, axis in enumerate(axes.split()) if axis != "-"}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        exported = torch.export.export(copy.deepcopy(part.module).cpu().eval(), inputs, dynamic_shapes=shapes)
        program = torch.onnx.export(exported, verbose=False)
    assert program is not None
    graph: Any = program.model.graph
    values = [*graph.inputs, *graph.initializers.values(), *(value for node in graph for value in node.outputs)]
    for owner in [program.model, graph, *graph, *values]:
        owner.metadata_props.clear()
    return bytes(program.model_proto.SerializeToString())
