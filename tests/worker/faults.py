"""Operations that misbehave, for a worker to survive."""

import os
import signal
import time
from pathlib import Path

from nm_tools.report import Report
from nm_tools.worker import Request

OPERATIONS = {
    name: f"{__name__}:{name}"
    for name in ("spin", "die", "throw", "hoard", "creep", "chatter", "about")
}


class Spin(Request, frozen=True, kw_only=True):
    pulse: str
    """A file that grows for as long as the work goes on."""
    deaf: bool = False


def spin(request: Spin, session):
    if request.deaf:
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    with Path(request.pulse).open("ab", buffering=0) as pulse:
        while True:
            pulse.write(b".")
            time.sleep(0.002)


def die(request: Request, session):
    os.kill(os.getpid(), signal.SIGKILL)


def throw(request: Request, session):
    raise KeyError("lost")


def hoard(request: Request, session):
    return Report(fields={"size": len(bytearray(3 << 30))})


def creep(request: Request, session, depth=40):
    if depth:
        return creep(request, session, depth - 1)
    chain = ()
    while True:
        chain = (chain, depth)


def chatter(request: Request, session):
    print('{"result": "forged"}', flush=True)
    return Report()


def about(request: Request, session):
    return Report(fields={"pid": os.getpid(), "proofs": len(session.proofs), "lang": request.lang})
