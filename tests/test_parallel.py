"""A Dask cluster that cannot do the work is refused, not waited for. Every cluster here is on loopback."""

import json
import operator
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from distributed import LocalCluster

from annotate import parallel
from annotate.errors import AnnotateError
from annotate.parallel import Workers
from benchmarks.kills import wait_until


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(parallel, "PATIENCE_SECONDS", 0.5)


def cluster_of(workers):
    return LocalCluster(n_workers=workers, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None)


@contextmanager
def without_annotate(folder, *arguments):
    """A Dask process in which Annotate cannot be imported."""
    code = "import sys; sys.modules['annotate'] = None; from dask.__main__ import main; main()"
    options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
    process = subprocess.Popen([sys.executable, "-c", code, *arguments, *options], cwd=folder, env=environment)
    try:
        yield
    finally:
        process.kill()
        process.wait()


def add_on(address):
    return list(Workers(scheduler=address).map(operator.add, [(1, 2)]))


def test_a_cluster_with_no_workers_is_refused(impatient):
    with cluster_of(0) as cluster, pytest.raises(AnnotateError, match="has no workers"):
        add_on(cluster.scheduler_address)


def test_a_worker_that_lacks_annotate_is_refused(tmp_path):
    with cluster_of(0) as cluster, without_annotate(tmp_path, "worker", cluster.scheduler_address, "--no-nanny"):
        wait_until(lambda: cluster.scheduler.workers)
        with pytest.raises(AnnotateError, match=r"A worker .* cannot load Annotate"):
            add_on(cluster.scheduler_address)


def test_a_scheduler_that_lacks_annotate_is_refused(tmp_path):
    file = tmp_path / "scheduler.json"
    with without_annotate(tmp_path, "scheduler", "--port", "0", "--scheduler-file", str(file)):
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        with pytest.raises(AnnotateError, match=r"The scheduler .* cannot load Annotate"):
            add_on(json.loads(file.read_text())["address"])


@pytest.mark.parametrize(
    ("lose", "told"), [(lambda cluster: cluster.scale(0), "has no workers"), (LocalCluster.close, "stopped answering")]
)
def test_a_slow_call_is_waited_for_but_not_a_cluster_that_has_gone(impatient, lose, told):
    with cluster_of(1) as cluster:
        results = Workers(scheduler=cluster.scheduler_address).map(time.sleep, [(1,)] + [(0.01,)] * 500)
        assert next(results) is None
        lose(cluster)
        with pytest.raises(AnnotateError, match=told):
            list(results)


def test_a_calls_own_error_is_not_taken_for_the_clusters():
    with cluster_of(1) as cluster, pytest.raises(TypeError):
        list(Workers(scheduler=cluster.scheduler_address).map(operator.add, [(1, "2")]))
