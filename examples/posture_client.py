"""A client of the shared-memory channel that needs only Python. It draws a circle with the right hand.

maegeri posture examples/postures/overhead.yaml --shared-memory body &
python examples/posture_client.py body
"""

import contextlib
import json
import math
import os
import struct
import sys
import threading
import time
import zlib
from multiprocessing import resource_tracker, shared_memory

SERVER_BEAT, CLIENT_BEAT, DEAD_SECONDS = 32, 40, 2.0
give_way = getattr(os, "sched_yield", lambda: time.sleep(0))


def attach(name, seconds=30):
    """Waits for a server that is still starting."""
    for _ in range(10 * seconds):
        with contextlib.suppress(FileNotFoundError, ValueError):  # not there yet, or still empty
            segment = shared_memory.SharedMemory(name)
            time.sleep(0 if segment.buf[0] else 0.1)  # its header is about to be written
            return segment
        time.sleep(0.1)
    raise ConnectionError(f"Nothing serves the shared memory '{name}'.")


class Channel:
    def __init__(self, name):
        self.segment = attach(name)
        if os.name == "posix":  # or Python would remove the server's segment when this program ends
            resource_tracker.unregister(f"/{name}", "shared_memory")
        self.memory = self.segment.buf
        magic, version, _, self.requests, self.answers, at, size = struct.unpack_from("<8s6I", self.memory)
        if (magic, version) != (b"MAEGERIP", 1):
            raise ConnectionError("This is not version 1 of the channel, or it is not ready yet.")
        self.counters = self.memory[:at].cast("Q")  # each is then written in one store
        self.directory = json.loads(bytes(self.memory[at : at + size]))
        deadline = time.monotonic() + 1.5 * DEAD_SECONDS  # the server clears a dead client's beat
        while self.counter(CLIENT_BEAT):
            if time.monotonic() > deadline:
                raise ConnectionError("Another client is attached.")
            time.sleep(0.05)
        self.counters[CLIENT_BEAT // 8] = 1  # attached
        self.sequence = (self.counter(self.requests) + 1) // 2 * 2
        self.closed, self.server_alive = threading.Event(), True
        self.beating = threading.Thread(target=self.beat, daemon=True)
        self.beating.start()

    def counter(self, offset):
        return self.counters[offset // 8]

    def beat(self):
        heard, heard_at = None, 0
        while not self.closed.is_set():
            self.counters[CLIENT_BEAT // 8] += 1
            if (beat := self.counter(SERVER_BEAT)) != heard:
                heard, heard_at = beat, time.monotonic()
            self.server_alive = time.monotonic() - heard_at < DEAD_SECONDS
            self.closed.wait(0.1)

    def exchange(self, request):
        """The answer's bytes. A 3D program would look for them once a frame instead of waiting."""
        memory, start, answers = self.memory, self.requests + 16, self.answers
        self.counters[self.requests // 8] = self.sequence + 1
        struct.pack_into("<II", memory, self.requests + 8, len(request), zlib.crc32(request))
        memory[start : start + len(request)] = request
        self.sequence += 2
        self.counters[self.requests // 8] = self.sequence
        while self.server_alive:
            sequence, length, checksum, answered = struct.unpack_from("<QIIQ", memory, answers)
            if answered == self.sequence and not sequence & 1:
                answer = memory[answers + 16 : answers + 16 + length].tobytes()
                if zlib.crc32(answer) == checksum and self.counter(answers) == sequence:
                    return answer
            give_way()
        raise ConnectionError("The server is gone.")

    def pose(self, effectors):
        """For (body, point, target) triples: whether all were reached, and every coordinate."""
        request = struct.pack("<II9d", 0, len(effectors), *[0] * 9)
        for body, point, target in effectors:
            request += struct.pack(
                "<iI10d", self.directory["bodies"].index(body), 0, *point, *target, 0, 0, 0, 0
            )
        answer, names = self.exchange(request), self.directory["coordinates"]
        [status] = struct.unpack_from("<I", answer, 8)
        if status == 2:
            raise ValueError(answer[16:].decode())
        return status == 0, dict(zip(names, struct.unpack_from(f"<{len(names)}d", answer, 16), strict=True))

    def close(self):
        self.closed.set()
        self.beating.join()
        self.counters[CLIENT_BEAT // 8] = 0
        self.counters.release()
        self.segment.close()


if __name__ == "__main__":
    channel = Channel(sys.argv[1])
    for degrees in range(0, 360, 3):
        target = (
            0.45,
            1.25 + 0.2 * math.sin(math.radians(degrees)),
            0.2 + 0.2 * math.cos(math.radians(degrees)),
        )
        reached, coordinates = channel.pose([("hand_r", (0, -0.08, 0), target)])
        print(f"{degrees:3}°  reached {reached}  elbow {coordinates['elbow_flexion_r']:.1f}°")
    channel.close()
