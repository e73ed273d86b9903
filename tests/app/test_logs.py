"""The format of the service's log."""

import json
import subprocess
import sys


def test_a_fault_is_logged_by_its_place_and_not_by_its_message():
    script = (
        "import logging, app.logs; app.logs.log_as_json()\n"
        "try: int('hu' + 'sh')\nexcept ValueError: logging.exception('failed')"
    )
    log = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr
    assert b"hush" not in log
    assert (json.loads(log)["error"], len(json.loads(log)["stack"])) == ("ValueError", 1)
