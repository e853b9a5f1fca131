"""A stage in a child process, for shards on which a worker has died."""

import os
import pickle
import signal
import subprocess
import sys
from collections import Counter
from multiprocessing.connection import Connection, Pipe

import pyarrow as pa

from pnm_ray.errors import PnmError, RowError
from pnm_ray.faults import MachineFault, is_machine_fault
from pnm_ray.run.rows import FedStage
from pnm_ray.task import Stage, Task

# A child may also be killed from outside, so one death does not condemn a row.
_TRIES_FOR_ONE_ROW = 3
# With no row through yet, this many that crash show a broken machine rather than bad rows.
_CRASHES_BEFORE_ANY_SUCCESS = 4
_CHILD = "import sys; sys.path[:] = sys.argv[2:]; from pnm_ray.run.isolation import serve; serve(int(sys.argv[1]))"


class IsolatedStage(Stage):
    """Turns a crash of the process into an exception, so that the runner can find the row that causes it."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._counts: dict[str, Counter[str]] = {}
        self._good_row: pa.Table | None = None
        self._crashed_rows = 0

    def __call__(self, table: pa.Table) -> pa.Table:
        # A pickled slice would carry its whole parent.
        table = table.take(pa.array(range(len(table))))
        for _ in range(_TRIES_FOR_ONE_ROW if len(table) == 1 else 1):
            reply = self._ask(table)
            if isinstance(reply, tuple):
                self._good_row = table.take([0])
                for name, counts in reply[1].items():
                    self._counts.setdefault(name, Counter()).update(counts)
                return reply[0]
        if len(table) == 1:
            self._stop_if_the_machine_is_at_fault(reply)
        raise RowError(f"crashes its worker: the process ended with status {reply}")

    def _ask(self, table: pa.Table) -> tuple[pa.Table, dict[str, Counter[str]]] | int | None:
        """The child's results and counts, or the status with which it died."""
        _, connection = self._child or self._start()
        try:
            connection.send(table)
            reply = connection.recv()
        except (EOFError, ConnectionError):
            return self.close()
        if isinstance(reply, Exception):
            raise reply
        return reply[0], reply[1]

    def _stop_if_the_machine_is_at_fault(self, status: object) -> None:
        if status == -signal.SIGKILL:
            raise MachineFault(
                "the system keeps killing the worker, as it does when memory runs out;"
                " rerun with more memory or fewer --workers to resume"
            )
        self._crashed_rows += 1
        if self._good_row is None:
            broken = self._crashed_rows >= _CRASHES_BEFORE_ANY_SUCCESS
        else:
            broken = not isinstance(self._ask(self._good_row), tuple)
        if broken or status == -signal.SIGBUS:
            raise MachineFault(f"this machine kills every worker (status {status}); rerun on another to resume")

    def check_some_row_passed(self) -> None:
        """For the end of a shard that was too short to show it earlier."""
        if self._good_row is None and self._crashed_rows > 1:
            raise MachineFault("the worker dies on every row; rerun on another machine to resume")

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
        copy = pickle.loads(pickle.dumps(error))
    except Exception:
        return MachineFault.of(error) if is_machine_fault(error) else RowError(f"{type(error).__name__}: {error}")
    # A pickle drops the error's cause, which may be all that shows a fault of the machine.
    lost = is_machine_fault(error) and not is_machine_fault(copy)
    return MachineFault.of(error) if lost else error
