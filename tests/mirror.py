"""A mirror of Debian on this machine, and small packages to put on it."""

import http.server
import io
import tarfile
import threading
from contextlib import contextmanager


def debian_package(files):
    """`files` has the content of each path below /usr."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:xz", preset=0) as packed:
        for name, text in files.items():
            member = tarfile.TarInfo(f"./usr/{name}")
            member.size = len(text)
            packed.addfile(member, io.BytesIO(text))
    data = archive.getvalue()
    return b"!<arch>\n" + f"{'data.tar.xz':48}{len(data):<10}`\n".encode() + data


class Mirror(http.server.ThreadingHTTPServer):
    def __init__(self):
        self.files, self.requests = {}, []
        self.asked, self.may_answer = threading.Event(), threading.Event()
        self.may_answer.set()
        super().__init__(("127.0.0.1", 0), Handler)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.asked.set()
        self.server.may_answer.wait()
        self.send_response(200 if self.path in self.server.files else 404)
        self.end_headers()
        self.wfile.write(self.server.files.get(self.path, b""))


@contextmanager
def serving(monkeypatch):
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name in ("DEBIAN_MIRROR", "DEBIAN_SNAPSHOT"):
            monkeypatch.setenv(f"CROSSWAVE_{name}", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.may_answer.set()
        server.shutdown()
