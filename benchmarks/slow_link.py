"""An ssh ProxyCommand for a slow link: `slow_link.py HOST PORT`."""

from __future__ import annotations

import os
import queue
import socket
import sys
import threading
import time
from collections.abc import Callable

ONE_WAY_SECONDS = 0.1
BYTES_PER_SECOND = 125_000


def carry(read: Callable[[int], bytes], write: Callable[[bytes], object]) -> None:
    under_way: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def take_in() -> None:
        sent_at, data = 0.0, b"-"
        while data:
            data = read(4096)
            sent_at = max(sent_at, time.monotonic()) + len(data) / BYTES_PER_SECOND
            under_way.put((sent_at + ONE_WAY_SECONDS, data))

    threading.Thread(target=take_in, daemon=True).start()
    while (parcel := under_way.get())[1]:
        time.sleep(max(0, parcel[0] - time.monotonic()))
        write(parcel[1])


if __name__ == "__main__":
    with socket.create_connection((sys.argv[1], int(sys.argv[2]))) as link:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=carry, args=(link.recv, lambda data: os.write(1, data)), daemon=True).start()
        carry(lambda size: os.read(0, size), link.sendall)
