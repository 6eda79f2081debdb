"""A small editor that speaks to a real `nm lsp` over its pipes."""

import json
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path
from queue import SimpleQueue

PATIENCE = 60


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


def uri_of(place):
    return place.as_uri() if isinstance(place, Path) else place


def position_in(text, needle, shift=0, nth=0):
    """Where some text is, as VS Code counts: in UTF-16 units."""
    offset = -1
    for _ in range(nth + 1):
        offset = text.index(needle, offset + 1)
    *earlier, line = text[: offset + shift].split("\n")
    return {"line": len(earlier), "character": len(line.encode("utf-16-le")) // 2}


def _offset(text, position):
    lines = text.split("\n")
    before = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]]
    return sum(len(line) + 1 for line in lines[: position["line"]]) + len(
        before.decode("utf-16-le")
    )


def text_at(text, place):
    return text[_offset(text, place["start"]) : _offset(text, place["end"])]


def edited(text, edits):
    spans = [(*(_offset(text, e["range"][end]) for end in ("start", "end")), e) for e in edits]
    for start, end, edit in sorted(spans, key=lambda span: span[0], reverse=True):
        text = text[:start] + edit["newText"] + text[end:]
    return text


class Editor:
    def __init__(self, *flags):
        command = [sys.executable, "-m", "nm_tools", "lsp", *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.texts, self.versions, self.published, self.notices = {}, {}, {}, []
        self._ids, self._inbox = count(1), SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def initialize(self, options=None, folder=None, capabilities=None):
        params = {"processId": None, "rootUri": uri_of(folder), "capabilities": capabilities or {}}
        result = self.request("initialize", {**params, "initializationOptions": {"nm": options}})
        self.notify("initialized", {})
        return result

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, params):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def send(self, method, params):
        message = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        self.write(json.dumps(message).encode())
        return message["id"]

    def request(self, method, params=None):
        return self.result(self.send(method, params))

    def result(self, name):
        reply = self.until(lambda m: "method" not in m and m["id"] == name)
        if "error" in reply:
            raise Refused(reply["error"])
        return reply.get("result")

    def until(self, is_wanted):
        while True:
            message = self._inbox.get(timeout=PATIENCE)
            assert message is not None, "the server has ended"
            if message.get("method") == "textDocument/publishDiagnostics":
                self.published[message["params"]["uri"]] = message["params"]["diagnostics"]
            self.notices.append(message)
            if is_wanted(message):
                return message

    def type(self, place, text):
        """Opens a document, or replaces its text."""
        uri = uri_of(place)
        self.versions[uri] = self.versions.get(uri, 0) + 1
        document = {"uri": uri, "version": self.versions[uri]}
        if uri in self.texts:
            change = {"textDocument": document, "contentChanges": [{"text": text}]}
            self.notify("textDocument/didChange", change)
        else:
            opened = {**document, "languageId": "nm", "text": text}
            self.notify("textDocument/didOpen", {"textDocument": opened})
        self.texts[uri] = text

    def close(self, place):
        del self.texts[uri_of(place)]
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri_of(place)}})

    def report(self, place):
        return self.request("nm/report", {"uri": uri_of(place)})["result"]

    def diagnostics(self, place, text=None):
        """What is on show for a document once it has been checked."""
        if text is not None:
            self.type(place, text)
        self.request("nm/report", {"uri": uri_of(place)})
        return self.published[uri_of(place)]

    def ask(self, method, place, needle=None, shift=0, nth=0, **params):
        uri = uri_of(place)
        if needle:
            params["position"] = position_in(self.texts[uri], needle, shift, nth)
        return self.request(f"textDocument/{method}", {"textDocument": {"uri": uri}, **params})

    def _listen(self):
        with self.process.stdout as stream:
            while header := stream.readline():
                length = int(header.removeprefix(b"Content-Length:"))
                while stream.readline().strip():
                    pass
                self._inbox.put(json.loads(stream.read(length)))
        self._inbox.put(None)
