from typing import ClassVar

import pytest
from distributed import Client, LocalCluster

import nm_core as nm
from nm_core.testing import BackendSuite

BELL = "fn main() { let q = qreg[2]; H(q[0]); CNOT(q[0], q[1]); return measure_all(q); }"
ONE_THREAD = {"max_parallel_threads": 1}  # On circuits this small, threads only wait.


class TestDefaultMethod(BackendSuite):
    backend = "aer"
    options: ClassVar = ONE_THREAD
    shots = 2048


class TestMatrixProductState(BackendSuite):
    backend = "aer"
    options: ClassVar = {"method": "matrix_product_state", **ONE_THREAD}
    shots = 1024


def test_an_unknown_option_is_named():
    with pytest.raises(nm.CompileError, match="Aer has no `metod`"):
        nm.run(nm.compile(BELL), backend="aer", backend_options={"metod": "statevector"})


def test_a_dask_cluster_takes_the_shots_and_changes_no_count():
    program = nm.compile(BELL)

    def counts(**options):
        options["max_shot_size"] = 300
        return nm.run(program, 1000, seed=3, backend="aer", backend_options=options).counts

    here = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=2, processes=False, **here) as cluster, Client(cluster) as client:
        shared = counts(executor=client)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 4
    assert shared == counts()
    assert set(shared) == {"00", "11"}
    assert sum(shared.values()) == 1000
