"""Send a real server the requests that Schemathesis generates from its OpenAPI schema."""

import subprocess
import sys
from pathlib import Path

from tests import toy
from tests.commands import metric, serving


def test_schemathesis_finds_no_server_error(tmp_path):
    with serving("--models", toy.BUNDLE) as client:
        command = [
            *(Path(sys.executable).with_name("schemathesis"), "run", "--seed", "1"),
            *("--checks", "not_a_server_error", "--max-examples", "40"),
            str(client.base_url.join("/openapi.json")),
        ]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout
        assert metric(client, "luong_requests_total", route="/translate", status="200")
