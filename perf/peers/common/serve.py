"""Answers a benchmark worker's questions (python_peers.cpp): each names a method of Server and its arguments."""

from __future__ import annotations

import gc
import importlib
import importlib.metadata
import json
import socket
import sys
import time
from typing import Any

import numpy as np

from .peer import Inputs, Peer, Prepared


class Server:
    def __init__(self, peers: dict[str, list[Peer]], array_file: str) -> None:
        self.peers = peers
        self.array_file = array_file
        self.inputs = Inputs()
        self.prepared: list[Prepared] = []
        self.results: dict[int, Any] = {}

    def clear(self) -> None:
        self.inputs, self.prepared, self.results = Inputs(), [], {}
        gc.collect()

    def number(self, name: str, value: float) -> None:
        self.inputs.numbers[name] = value

    def array(self, name: str, kind: str) -> None:
        self.inputs.arrays[name] = np.fromfile(self.array_file, dtype=kind)

    def prepare(self, workload: str) -> list[dict[str, object]]:
        self.prepared, self.results = [], {}
        entrants: list[dict[str, object]] = []
        for peer in self.peers.get(workload, []):
            start = time.perf_counter()
            prepared = peer.prepare(self.inputs)
            seconds = time.perf_counter() - start
            if prepared:
                self.prepared.append(prepared)
                own, *others = peer.package.split()
                version = importlib.metadata.version(own)
                version += "".join(f" on {other} {importlib.metadata.version(other)}" for other in others)
                entrants.append({"name": peer.name, "version": version, "path": peer.path, "seconds": seconds})
        return entrants

    def run(self, index: int, times: int) -> float:
        self.results.pop(index, None)  # freeing the last result is no part of this run
        run = self.prepared[index].run
        start = time.perf_counter()
        for _ in range(times):
            self.results[index] = run()
        return time.perf_counter() - start

    def answer(self, index: int) -> int:
        values = np.asarray(self.prepared[index].answer(self.results[index]), dtype=np.float64)
        values.tofile(self.array_file)
        return values.size


def main(module: str, descriptor: str, array_file: str) -> None:
    gc.disable()  # a collection would land in some peer's time
    server = Server(importlib.import_module(f"peers.{module}").PEERS, array_file)
    with socket.socket(fileno=int(descriptor)) as worker:
        while question := worker.recv(1 << 16):
            method, *arguments = json.loads(question)
            worker.send(json.dumps(getattr(server, method)(*arguments)).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
