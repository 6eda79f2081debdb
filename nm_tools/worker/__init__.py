"""The compiler in a child process, which every server works through.

with Worker() as worker:
    worker.call({"op": "run", "source": "fn main() { … }", "seed": 7})["result"]["counts"]
"""

from nm_tools.worker.client import Job, Worker
from nm_tools.worker.protocol import OPERATIONS, Message, Reply, Request
from nm_tools.worker.session import ProgramRequest, Session

__all__ = [
    "OPERATIONS",
    "Job",
    "Message",
    "ProgramRequest",
    "Reply",
    "Request",
    "Session",
    "Worker",
]
