"""The real `luong` command, in a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx

LUONG = str(Path(sys.executable).with_name("luong"))


def environment(**variables):
    """A user's: none of our settings, and telemetry left for luong to turn off."""
    ours = ("LUONG_", "ORT_")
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


@contextmanager
def serving(*arguments, **variables):
    """A client of `luong serve`, on a free port."""
    command = [LUONG, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=environment(**variables)
    ) as server:
        try:
            log = ""
            while not (listening := re.search(r"listening on (\S+)", log)):
                log += (line := server.stderr.readline())
                assert line, f"the server did not start:\n{log}"
            with httpx.Client(base_url=listening[1], timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.terminate()
            log += server.communicate(timeout=60)[1]
    assert "Traceback" not in log, log
