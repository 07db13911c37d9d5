"""Child processes that can't outlive the driver, even one that is killed outright."""

import contextlib
import os
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path

from agrischolar.errors import WriteError
from agrischolar.reading.room import full_place, no_room, write_error

# It waits for the driver's end of the pipe to close, and then for the other children to die.
_CLEAN_UP = "import os, shutil, sys, time; os.read(0, 1); time.sleep(1); shutil.rmtree(sys.argv[1])"


class Child:
    """`python -m module …` in its own process group, so that Ctrl-C reaches only the driver."""

    def __init__(
        self,
        module: str,
        arguments: list[str],
        env: dict[str, str],
        log: Path,
        database: Path | None = None,
    ) -> None:
        self.log, self._written = log, database or log.parent
        with log.open("ab") as output:
            self._log_start = output.tell()  # earlier runs wrote there too
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, module, *arguments],
                env=env,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
                process_group=0,  # not a session, within which alone Linux heeds `nice`
            )

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def failed_write(self) -> WriteError | None:
        """If it has run out of room, as its log says or, where that has none either, its folder."""
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            reason = no_room(log.read().decode(errors="replace"))
        full = full_place([self.log.parent])
        if reason or full:
            return write_error(full or self._written, reason or "it has no room")
        return None

    def stop(self, patience_s: float = 0.0) -> None:
        """End it and whatever it started, politely first if there is patience."""
        if self.running and patience_s:
            self._process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(patience_s)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        if self._process.stdin:
            self._process.stdin.close()


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that is removed even if this process is killed."""
    path = Path(tempfile.gettempdir(), f"agrischolar-{uuid.uuid4().hex[:12]}")
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _CLEAN_UP, str(path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as cleaner:
        try:
            path.mkdir(mode=0o700)
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)
            cleaner.kill()


def _die_with_driver() -> None:
    # The driver never writes, so this returns only when its end of the pipe closes.
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_die_with_driver, daemon=True).start()
    sys.argv = sys.argv[1:]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
