import asyncio
import time
from pathlib import Path

import pytest

from nm_tools.worker import Worker
from nm_tools.worker.proof_cache import MOST_STALE
from tests.worker.faults import OPERATIONS

ORACLE = {"op": "check", "source": "phase_oracle z(q: QReg<1>) { Z(q); }", "experimental": True}


@pytest.fixture(scope="module")
def worker():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=":")
        with Worker(OPERATIONS, memory=2 << 30) as worker:
            yield worker


def await_pulse(pulse):
    deadline = time.monotonic() + 60
    while not (pulse.exists() and pulse.stat().st_size):
        assert time.monotonic() < deadline
        time.sleep(0.005)


def spinning(worker, pulse, on_reply=None, **fields):
    job = worker.submit({"op": "spin", "pulse": str(pulse), **fields}, on_reply)
    await_pulse(pulse)
    return job


def about(worker):
    return worker.call({"op": "about"})["result"]


def has_stopped(pulse):
    size = pulse.stat().st_size
    time.sleep(0.1)
    return pulse.stat().st_size == size


def test_cancelling_stops_the_work_and_keeps_the_proofs(worker, tmp_path):
    assert worker.call(ORACLE)["result"]["ok"]
    before = about(worker)
    job = spinning(worker, tmp_path / "pulse")
    assert worker.cancel(job)
    assert job.reply.result(0).read()["error"]["code"] == "NM-SERVER-002"
    assert not worker.cancel(job)
    assert about(worker) == before
    assert before["proofs"] == 1
    assert has_stopped(tmp_path / "pulse")


def test_work_that_will_not_stop_is_killed(worker, tmp_path):
    before = about(worker)["pid"]
    worker.cancel(spinning(worker, tmp_path / "pulse", deaf=True))
    assert about(worker)["pid"] != before
    assert has_stopped(tmp_path / "pulse")


def test_cancelling_a_task_cancels_its_request(worker, tmp_path):
    async def give_up():
        task = asyncio.create_task(worker.ask({"op": "spin", "pulse": str(tmp_path / "pulse")}))
        await asyncio.to_thread(await_pulse, tmp_path / "pulse")
        task.cancel()
        return await worker.ask(ORACLE)

    assert asyncio.run(give_up())["result"]["ok"]
    assert has_stopped(tmp_path / "pulse")


def test_a_newer_request_supersedes_those_on_its_channel_alone(worker, tmp_path):
    replies = []
    spinning(worker, tmp_path / "pulse", replies.append, id=1, channel="a")
    worker.submit({**ORACLE, "id": 2, "channel": "b"}, replies.append)
    worker.submit({**ORACLE, "id": 3, "channel": "a"}, replies.append)
    worker.submit({**ORACLE, "id": 4, "channel": "a"}, replies.append)
    about(worker)
    replies = [reply.read() for reply in replies]
    by_id = {reply["id"]: reply for reply in replies}
    assert by_id[1]["error"]["kind"] == "superseded"
    assert by_id[2]["result"]["ok"]
    assert sorted(reply["id"] for reply in replies) == [1, 2, 3, 4]
    assert replies[-1] == by_id[4]
    assert by_id[4]["result"]["ok"]


def test_a_request_is_stopped_at_its_time_limit(worker, tmp_path):
    reply = spinning(worker, tmp_path / "pulse", timeLimit=1).reply.result().read()
    assert reply["error"]["code"] == "NM-SERVER-003"
    assert worker.call(ORACLE)["result"]["ok"]
    assert has_stopped(tmp_path / "pulse")


@pytest.mark.parametrize(
    ("op", "code"),
    [("die", "NM-SERVER-005"), ("throw", "NM-SERVER-005"), ("hoard", "NM-SERVER-004")],
)
def test_a_failure_costs_one_request(worker, op, code):
    failing, queued = worker.submit({"op": op}), worker.submit(ORACLE)
    assert failing.reply.result().read()["error"]["code"] == code
    assert queued.reply.result().read()["result"]["ok"]


def test_a_run_that_would_pass_the_memory_limit_is_refused_before_it_starts(worker):
    ladder = "H(q); T(q); for i in 0..<27 { CNOT(q[i], q[i + 1]); } H(q);"
    source = f"fn main() -> BitVec<28> {{ let q = qreg[28]; {ladder} return measure_all(q); }}"
    found = worker.call({"op": "run", "source": source})["result"]["diagnostics"]
    assert [diagnostic["code"] for diagnostic in found] == ["NM-EXEC-001"]


def test_what_an_operation_prints_is_no_reply(worker):
    assert worker.call({"op": "chatter"})["result"]["ok"] is True
    assert worker.call({"op": "about", "lang": "tr"})["result"]["lang"] == "tr"


def test_closing_ends_the_work(worker, tmp_path):
    with Worker(OPERATIONS) as own:
        job = spinning(own, tmp_path / "pulse", deaf=True)
    assert job.reply.result(0).read()["error"]["kind"] == "cancelled"
    assert own.call(ORACLE)["error"]["kind"] == "cancelled"
    assert has_stopped(tmp_path / "pulse")


def test_a_long_session_keeps_only_the_proofs_that_its_files_need(worker, tmp_path):
    def check(name, widths):
        source = "".join(f"phase_oracle z{n}(q: QReg<{n}>) {{ Z(q[0]); }}" for n in widths)
        request = {**ORACLE, "source": source, "path": str(tmp_path / name)}
        assert worker.call(request)["result"]["ok"]

    check("many.nm", range(100, 140))
    before = about(worker)["proofs"]
    for width in range(10, 60):
        check("edited.nm", [width])
    assert 40 + 1 + MOST_STALE <= about(worker)["proofs"] <= before + 1 + MOST_STALE


def test_small_objects_that_fill_the_memory_get_a_refusal_and_no_traceback(worker, capfd):
    with Worker(OPERATIONS, memory=128 << 20) as small:
        assert small.call({"op": "creep"})["error"]["code"] == "NM-SERVER-004"
        assert small.call({"op": "check", "source": ""})["result"]["ok"]
    assert capfd.readouterr().err == ""
