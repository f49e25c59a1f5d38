"""Real processes: the local pool, signals, and Dask."""

import gzip
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from aif_text import contents, story

from rashomon.errors import InputError, RashomonError
from rashomon.graph import build
from rashomon.graph.build import build_index, open_graph
from rashomon.workers import start_workers

# A plain script, with no guard. It stops in the middle of the work to wait for a signal.
SCRIPT = """
import sys, time
from rashomon.graph.build import build_index

def progress(stage, share):
    if stage == "Joining" and sys.argv[1] == "wait":
        print("midway", flush=True)
        time.sleep(60)

print(build_index("kb.ttl.gz", "index", workers=2, progress=progress).counts["edges"])
"""


@pytest.fixture
def kb(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "kb.ttl.gz").write_bytes(gzip.compress(story(60).encode()))
    return tmp_path / "kb.ttl.gz"


@pytest.mark.parametrize("count", [1, 2])
def test_results_and_errors_come_back(count):
    with start_workers(count) as workers:
        assert list(workers.map(abs, range(-3, 0))) == [3, 2, 1]
        assert workers.submit(print, "noise").result() is None
        assert len(workers.submit(bytes, 5_000_000).result()) == 5_000_000
        assert (workers.submit(os.getpid).result() == os.getpid()) == (count == 1)
        with pytest.raises(InputError, match="at least 1"):
            workers.submit(start_workers, 0).result()


def test_a_dead_worker_is_an_error_and_busy_ones_are_stopped():
    with pytest.raises(RashomonError, match="status 3"), start_workers(2) as workers:
        sleeping = workers.submit(time.sleep, 600)
        workers.submit(os._exit, 3).result()
    assert sleeping.done()


def test_a_script_needs_no_main_guard(kb):
    done = subprocess.run([sys.executable, "script.py", "run"], cwd=kb.parent, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("60\n", "")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_worker_and_harms_no_index(kb, how):
    before = contents(build_index(kb, kb.parent / "index"))
    with subprocess.Popen(
        [sys.executable, "script.py", "wait"],
        cwd=kb.parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as script:
        assert script.stdout.readline() == b"midway\n"
        assert len(psutil.Process(script.pid).children()) == 2
        script.send_signal(how)
        script.communicate(timeout=30)  # the workers share its stderr, so this waits for them too
    assert contents(open_graph(kb.parent / "index")) == before
    leftovers = list(kb.parent.glob("index.*"))
    assert len(leftovers) == (how == signal.SIGKILL)
    for leftover in leftovers:
        with pytest.raises(InputError):
            open_graph(leftover)


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_index(kb, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(build, "SMALLEST_PIECE", 500)
    local = build_index(kb, kb.parent / "local")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options, silence_logs=50) as cluster:
        victims = [cluster.workers[0].pid]

        def kill_one(stage, share):
            if share > 0.3 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        remote = build_index(kb, kb.parent / "remote", scheduler=cluster.scheduler_address, progress=kill_one)
    assert not victims
    assert contents(remote) == contents(local)
    assert remote.problems == local.problems
