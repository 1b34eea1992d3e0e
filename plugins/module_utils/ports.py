"""Questions about TCP ports on this host."""

from __future__ import annotations

import socket


def can_bind(address: str, port: int) -> bool:
    """Binding is the only test that also sees another user's listener."""
    try:
        socket.create_server((address, port)).close()
    except OSError:
        return False
    return True


def accepts(address: str, port: int) -> bool:
    try:
        socket.create_connection((address, port), timeout=2).close()
    except OSError:
        return False
    return True


def serves(port: int, path: str) -> bool:
    """Whether an HTTP server on loopback answers `path` with 200. No proxy is ever asked."""
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=5) as connection:
            connection.sendall(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nConnection: close\r\n\r\n".encode())
            return connection.makefile("rb").readline(200).split()[1:2] == [b"200"]
    except OSError:
        return False
