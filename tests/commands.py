"""The real `luong` command, in a process of its own."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

LUONG = str(Path(sys.executable).with_name("luong"))


def environment(**variables):
    """A user's: none of our settings, and telemetry left for luong to turn off.

    Bytecode is cached, or each of hundreds of commands would compile the project anew.
    """
    ours = ("LUONG_", "ORT_", "PYTHONDONTWRITEBYTECODE")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return inherited | {"OMP_NUM_THREADS": "1"} | variables


def luong(*arguments, stdin=b"", **variables):
    command = [LUONG, *map(str, arguments)]
    return subprocess.run(
        command,
        input=stdin,
        capture_output=True,
        env=environment(**variables),
        check=False,
        timeout=300,
    )


def refusal(*arguments, **options):
    """The message of a command that must fail, and do so without a traceback."""
    result = luong(*arguments, **options)
    assert result.returncode in (1, 2), result.stderr
    assert b"Traceback" not in result.stderr
    return result.stderr.decode()


class Server:
    def __init__(self, process, log_file):
        self.process, self._log_file = process, log_file
        while not (listening := re.search(r"listening on (\S+)", self.log)):
            assert process.poll() is None, f"the server did not start:\n{self.log}"
            time.sleep(0.02)
        self.url = listening[1]

    @property
    def log(self):
        return Path(self._log_file.name).read_text()


@contextmanager
def server(*arguments, **variables):
    """`luong serve` on a free port, by default with one worker. It may log no fault."""
    command = [LUONG, "serve", "--port", "0", *map(str, arguments)]
    env = environment(**{"LUONG_WORKERS": "1"} | variables)
    with (
        tempfile.NamedTemporaryFile() as log_file,
        subprocess.Popen(command, stderr=log_file, env=env) as process,
    ):
        try:
            yield (started := Server(process, log_file))
        finally:
            process.terminate()
            process.wait(60)
        assert not re.search(r'Traceback|"stack":', started.log), started.log


@contextmanager
def serving(*arguments, **variables):
    """A client of such a server."""
    with (
        server(*arguments, **variables) as started,
        httpx.Client(base_url=started.url, timeout=120, trust_env=False) as client,
    ):
        yield client
