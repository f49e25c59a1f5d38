"""Runs the `rashomon` command in this process, through the same entry point as the installed script."""

import sys
from contextlib import redirect_stderr, redirect_stdout
from io import BytesIO, TextIOWrapper
from typing import NamedTuple
from unittest.mock import patch

from rashomon.cli import main


class Done(NamedTuple):
    status: int
    out: str
    err: str


def run(*arguments):
    out, err = (TextIOWrapper(BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    status = 0
    with patch.object(sys, "argv", ["rashomon", *map(str, arguments)]), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as exit:
            status = exit.code or 0
    if isinstance(status, str):  # as the interpreter does
        print(status, file=err)
        status = 1
    return Done(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
