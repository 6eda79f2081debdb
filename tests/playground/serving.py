"""Starts `nm playground` as its users do, and talks to it."""

import json
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

COMMAND = [sys.executable, "-m", "nm_tools", "playground"]
JSON = {"Content-Type": "application/json"}


class Served:
    def __init__(self, process):
        self.process = process
        self.url = json.loads(process.stdout.readline())["url"]
        self.port = urlsplit(self.url).port

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=120)

    def fetch(self, method, path, body=None, headers=None):
        """The response, and its body."""
        with closing(self.connect()) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response, response.read()

    def ask(self, request):
        """The worker's reply."""
        return json.loads(self.fetch("POST", "/api", json.dumps(request), JSON)[1])


@contextmanager
def playground(folder, *flags, command=COMMAND, **options):
    arguments = [*command, "--no-browser", "--port", "0", "--json", *flags]
    with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.PIPE, **options) as process:
        try:
            yield Served(process)
        finally:
            process.send_signal(signal.SIGTERM)
