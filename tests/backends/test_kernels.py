"""The kernels' surroundings: the cache, other processors, threads, memory and interruption."""

import platform
import random
import signal
import subprocess
import sys
import tracemalloc

import numba
import pytest
from nm_backend_statevector.dense import simd

import nm_core as nm
from nm_core.ir import Bit, If, Measure, Repeat
from nm_core.plugins.backend import Monitor
from nm_core.running import driver
from tests.support.running import gate, measuring, program_of

CHECK = """
import sys
from tests.backends.test_statevector import test_states_of_many_tiles_on_several_threads as check
from nm_backend_statevector.dense.sweep import sweep
check(13, "single")
if not sum(sweep.stats.cache_hits.values()):
    print(*sweep.inspect_asm().values())
else:
    assert "numba.np.linalg" not in sys.modules
"""


def layered(width, depth):
    rng = random.Random(width)
    turns = [gate("Ry", wire, angles=(rng.random(),)) for wire in range(width)]
    ring = [gate("X", wire, (wire + 1) % width) for wire in range(width)]
    return measuring(width, [Repeat(depth, (*turns, *ring))])


def peak_of(program, **options):
    tracemalloc.start()
    try:
        nm.run(program, **options)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_an_avx2_build_is_vectorised_and_right_and_compiles_once(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    is_x86 = platform.machine() in ("x86_64", "AMD64")
    if is_x86:
        monkeypatch.setenv("NUMBA_CPU_NAME", "haswell")
        monkeypatch.setenv("NUMBA_CPU_FEATURES", "+avx2,+fma")
    command = [sys.executable, "-c", CHECK]
    first, second = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    assert (first.returncode, second.returncode) == (0, 0), first.stderr
    assert first.stderr.count("Compiling") == 1
    assert second.stderr == second.stdout == ""
    if is_x86:
        fused = [line for line in first.stdout.splitlines() if "vfmadd" in line]
        assert fused
        assert all("ymm" in line for line in fused)


def test_a_kernel_works_with_nowhere_to_cache_it(monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)

    def double(number):
        return 2 * number

    assert simd.kernel(double)(21) == 42


def test_counts_do_not_depend_on_the_number_of_threads():
    program = layered(19, 3)
    counts = [nm.run(program, seed=4, backend_options={"threads": n}).counts for n in (1, 2, 5)]
    assert counts[0] == counts[1] == counts[2]


@pytest.mark.parametrize("threads", [0, 1.5, "all", 10**6])
def test_a_bad_number_of_threads_is_diagnosed(threads):
    with pytest.raises(nm.CompileError, match="NM-EXEC-010"):
        nm.run(layered(19, 3), backend_options={"threads": threads})


@pytest.mark.parametrize(("precision", "amplitude_bytes"), [("double", 16), ("single", 8)])
def test_the_peak_is_one_state_and_at_most_a_quarter(precision, amplitude_bytes):
    options = {"precision": precision, "backend_options": {"threads": 2}}
    nm.run(layered(19, 3), **options)
    program = layered(23, 3)
    assert 1 <= peak_of(program, **options) / (amplitude_bytes << 23) <= 1.25


def test_branches_of_a_large_state_take_no_second_one(monkeypatch):
    monkeypatch.setattr(driver, "_COPY_ALLOWANCE", 1 << 20)
    rounds = layered(22, 3).main.routine.body[0]
    fork = Measure((0,), (0,)), If(Bit(0), (gate("H", 1),))
    program = program_of(22, (rounds, *fork, rounds, Measure((1, 2), (1, 2))), 3)
    nm.run(program, backend_options={"threads": 2})
    assert 1 <= peak_of(program, backend_options={"threads": 2}) / (16 << 22) <= 1.25


def test_progress_rises_and_an_interrupt_stops_a_long_run():
    shares = []

    class Interrupter(Monitor):
        def advance(self, done):
            shares.append(done)
            if len(shares) == 20:
                signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        nm.run(layered(20, 10**6), monitor=Interrupter())
    assert shares == sorted(shares)
    assert 0 < shares[-1] < 0.001
