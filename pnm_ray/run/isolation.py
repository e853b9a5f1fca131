"""A stage in a child process, for shards on which a worker has died."""

import os
import pickle
import subprocess
import sys
from collections import Counter
from multiprocessing.connection import Connection, Pipe

import pyarrow as pa

from pnm_ray.errors import PnmError, RowError
from pnm_ray.run.rows import FedStage
from pnm_ray.task import Stage, Task

# A child may also be killed from outside, so one death does not condemn a row.
_TRIES_FOR_ONE_ROW = 3
_CHILD = "import sys; sys.path[:] = sys.argv[2:]; from pnm_ray.run.isolation import serve; serve(int(sys.argv[1]))"


class IsolatedStage(Stage):
    """Turns a crash of the process into an exception, so that the runner can find the row that causes it."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._counts: dict[str, Counter[str]] = {}

    def __call__(self, table: pa.Table) -> pa.Table:
        # A pickled slice would carry its whole parent.
        table = table.take(pa.array(range(len(table))))
        for _ in range(_TRIES_FOR_ONE_ROW if len(table) == 1 else 1):
            _, connection = self._child or self._start()
            try:
                connection.send(table)
                reply = connection.recv()
            except (EOFError, ConnectionError):
                status = self.close()
                continue
            if isinstance(reply, Exception):
                raise reply
            for name, counts in reply[1].items():
                self._counts.setdefault(name, Counter()).update(counts)
            return reply[0]
        raise RowError(f"crashes its worker: the process ended with status {status}")

    def take_counts(self) -> dict[str, Counter[str]]:
        counts, self._counts = self._counts, {}
        return counts

    def _start(self) -> tuple[subprocess.Popen[bytes], Connection]:
        for _ in range(_TRIES_FOR_ONE_ROW):
            ours, theirs = Pipe()
            with theirs:
                command = [sys.executable, "-c", _CHILD, str(theirs.fileno()), *sys.path]
                self._child = subprocess.Popen(command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL), ours
            try:
                ours.send(self._task)
                failure = ours.recv()
            except (EOFError, ConnectionError):
                status = self.close()
                continue
            if failure:
                raise failure if isinstance(failure, PnmError) else PnmError(f"loading failed: {failure!r}")
            return self._child
        raise PnmError(f"the worker dies while it loads (status {status}); it may need more memory")

    def close(self) -> int | None:
        if self._child is None:
            return None
        (process, connection), self._child = self._child, None
        connection.close()
        try:
            return process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            process.kill()
            return process.wait()


def serve(descriptor: int) -> None:
    """The child's loop. It ends when its parent closes the connection or dies."""
    connection = Connection(descriptor)
    try:
        try:
            stage = FedStage(connection.recv())
        except Exception as error:
            connection.send(_sendable(error))
            return
        connection.send(None)
        while True:
            table = connection.recv()
            try:
                reply: object = stage(table), stage.take_counts()
            except Exception as error:
                reply = _sendable(error)
            connection.send(reply)
    except (EOFError, ConnectionError):
        os._exit(0)


def _sendable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RowError(f"{type(error).__name__}: {error}")
    return error
