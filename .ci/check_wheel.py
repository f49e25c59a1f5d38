"""Checks that the wheel works alone: outside the checkout, without torch, offline, and in a small environment."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

MAX_MEGABYTES = 800
OFFLINE = """
import os, runpy, sys

def refuse(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        print(f"The network was used: {event}", file=sys.stderr, flush=True)
        os._exit(1)  # an exception could be caught

sys.addaudithook(refuse)
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
"""Runs a script, and ends it if it uses Python's sockets."""


def check(folder: Path) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)

    venv = folder / "venv"
    python = venv / "bin/python"
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, Path(__file__).resolve().parents[1])
    run(sys.executable, "-m", "venv", venv)
    run(python, "-m", "pip", "install", *folder.glob("*.whl"))
    run(python, "-c", "import importlib.util; assert not importlib.util.find_spec('torch'), 'torch is installed'")

    rashomon = python, "-c", OFFLINE, venv / "bin/rashomon"
    run(*rashomon, "demo")
    question = "rashomon-demo/input/claims.csv", "--about", "Lantern Bridge"
    run(*rashomon, "generate", *question, "--method", "gcn", "--out", "gcn")
    for out in (folder / "rashomon-demo", folder / "gcn"):
        if not (out / "report.html").is_file() or not any(out.glob("*/*.H001.ttl")):
            sys.exit(f"{out.name} lacks its report or its first hypothesis.")

    megabytes = sum(path.lstat().st_size for path in venv.rglob("*")) / 1e6
    if megabytes >= MAX_MEGABYTES:
        sys.exit(f"The environment takes {megabytes:.0f} MB, and must stay under {MAX_MEGABYTES}.")
    print(f"The wheel runs the demo and the gcn offline and without torch, in {megabytes:.0f} MB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch))
