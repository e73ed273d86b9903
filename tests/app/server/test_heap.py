import platform
import subprocess
import sys

import pytest

from tests.commands import environment

SCRIPT = """
import sys, psutil
from app.server.heap import Heap

heap, before = Heap(), psutil.Process().memory_info().rss
heap.follow(int(sys.argv[1]))
tokens = [str(number) for number in range(1_000_000)]
survivors = tokens[::10_000]
del tokens
heap.follow(0)
heap.tidy()
print((psutil.Process().memory_info().rss - before) // 2**20)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's heap can be trimmed")
def test_a_few_objects_that_outlive_a_large_request_do_not_keep_its_memory():
    def mebibytes_kept(reserved):
        command = [sys.executable, "-c", SCRIPT, str(reserved)]
        return int(subprocess.check_output(command, env=environment()))

    assert mebibytes_kept(reserved=64 * 2**20) < 5
    assert mebibytes_kept(reserved=0) > 40  # Without it, they do.
