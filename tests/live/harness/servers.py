"""HTTP and HTTPS servers for the hosts to talk to, each in a thread of the test process."""

import contextlib
import json
import ssl
import sys
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import unquote, urlsplit

from . import cache


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def respond(self):
        request = Request(self.command, urlsplit(self.path).path, self.headers, self.read_body())
        self.server.requests.append(request)
        status, content_type, body = self.server.answer(request)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = respond  # noqa: N815

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Records each request and answers it with `answer(request)`: (status, content type, body)."""

    request_queue_size = 128

    def __init__(self, address, answer, port=0, certificate=None):
        super().__init__((address, port), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.answer = answer
        self.requests = []
        self.address, self.port = self.server_address
        self.url = f"{'https' if certificate else 'http'}://{self.address}:{self.port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def server_bind(self):
        TCPServer.server_bind(self)  # HTTPServer's own looks the address up in the DNS

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # clients may hang up, or refuse the certificate
            super().handle_error(request, client_address)

    def stop(self):
        self.shutdown()
        self.server_close()


def file_from(folder, path):
    """Answer with a file, if there is one at `path` within `folder`."""
    file = (folder / path.lstrip("/")).resolve()
    if file.is_relative_to(folder.resolve()):
        with contextlib.suppress(FileNotFoundError, IsADirectoryError):
            return 200, "application/octet-stream", file.read_bytes()
    return 404, "text/plain", "not found"


class PackageMirror(Server):
    """Debian and npm packages. It is an image build's HTTP proxy too, so mirror.test needs no DNS."""

    def __init__(self, address):
        super().__init__(address, self._package)
        self.host_repository = f"{self.url}/{cache.HOST_SUITE}"
        self.build_args = {"http_proxy": self.url, "NPM_REGISTRY": f"{self.url}/npm/"}

    def _package(self, request):
        name, _, path = request.path.lstrip("/").partition("/")
        if name not in ("npm", *cache.MIRRORED):
            return 404, "text/plain", "not found"
        return file_from(cache.npm_mirror() if name == "npm" else cache.apt_mirror(name), unquote(path))
