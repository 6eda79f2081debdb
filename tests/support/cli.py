"""Calls the command line in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from nm_tools.cli.app import run_command


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def codes(self):
        return [diagnostic["code"] for diagnostic in self.json["diagnostics"]]


def nm_cli(*arguments):
    stdout, stderr = io.StringIO(), io.StringIO()
    with redirect_stdout(stdout), redirect_stderr(stderr):
        status = run_command([str(argument) for argument in arguments])
    return Outcome(status, stdout.getvalue(), stderr.getvalue())
