"""The lab's DNS: every name under lab.test is the lab's own address, and no other name exists."""

import socket
import struct
import threading
from socketserver import BaseRequestHandler, UDPServer

HEADER = 12
ZONE = b"\x03lab\x04test\x00"
TYPE_A = b"\x00\x01"


class Query(BaseRequestHandler):
    def handle(self):
        query, connection = self.request
        end = query.index(0, HEADER) + 1
        known = query[HEADER:end].lower().endswith(ZONE)
        record = b""
        if known and query[end : end + 2] == TYPE_A:
            record = struct.pack("!HHHIH", 0xC000 | HEADER, 1, 1, 60, 4) + socket.inet_aton(self.server.address)
        flags = 0x8180 if known else 0x8183  # no error, or no such name
        header = query[:2] + struct.pack("!5H", flags, 1, bool(record), 0, 0)
        connection.sendto(header + query[HEADER : end + 4] + record, self.client_address)


class NameServer(UDPServer):
    def __init__(self, address):
        super().__init__((address, 53), Query)
        self.address = address
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()
