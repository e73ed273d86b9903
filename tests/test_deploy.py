"""Run `deploy/nginx.conf` in a real nginx, and check the manifests against their schemas."""

import shutil
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import kubernetes_validate
import pytest
import yaml

from app.settings import Settings
from tests import toy
from tests.commands import server

DEPLOY = Path(__file__).parents[1] / "deploy"


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


@contextmanager
def nginx(folder, port, replicas):
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("needs nginx, which tests/setup installs")
    ours = (DEPLOY / "nginx.conf").read_text()
    for written, free in zip((8080, 8001, 8002), (port, *replicas), strict=True):
        ours = ours.replace(f":{written} ", f":{free} ").replace(f":{written};", f":{free};")
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    top = "daemon off; master_process off; pid pid; events {}"
    (folder / "nginx.conf").write_text(f"{top} http {{ access_log off; {paths} {ours} }}")
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "log"]) as process:
        try:
            while not (folder / "pid").exists():
                assert process.poll() is None
                time.sleep(0.01)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_two_replicas_behind_nginx_restart_in_turn_and_lose_no_request(tmp_path):
    port, *ports = free_ports(3)
    statuses, done = [], threading.Event()

    def start(port):
        flags = "--port", port, "--root-path", "/mt", "--models", toy.BUNDLE
        return stack.enter_context(server(*flags))

    def ask():
        while not done.is_set():
            statuses.append(
                client.post("/mt/translate", json={"text": "Old dog. " * 9}).status_code
            )

    def await_traffic(replica):
        while replica.log.count('"/translate"') < 20:
            assert not any(caller.done() and caller.exception() for caller in callers)
            time.sleep(0.02)

    with ExitStack() as stack:
        url = stack.enter_context(nginx(tmp_path, port, ports))
        replicas = [*map(start, ports)]
        client = stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False))
        assert (
            client.get("/mt", follow_redirects=True).headers["content-type"].startswith("text/html")
        )
        assert client.get("/mt/openapi.json").json()["servers"] == [{"url": "/mt"}]
        with ThreadPoolExecutor(6) as pool:
            callers = [pool.submit(ask) for _ in range(6)]
            try:
                for replica, its_port in zip(replicas, ports, strict=True):
                    await_traffic(replica)
                    replica.process.terminate()
                    assert replica.process.wait(60) == 0
                    await_traffic(start(its_port))
            finally:
                done.set()
    assert [caller.exception() for caller in callers] == [None] * 6
    assert set(statuses) == {200}


def test_the_manifests_fit_their_schemas_and_the_service():
    base = DEPLOY / "base"
    listed = yaml.safe_load((base / "kustomization.yaml").read_text())["resources"]
    deployment, *_ = resources = [yaml.safe_load((base / file).read_text()) for file in listed]
    for resource in resources:
        kubernetes_validate.validate(resource, "1.33", strict=True)
    pod = deployment["spec"]["template"]["spec"]
    assert pod["enableServiceLinks"] is False
    for variable in pod["containers"][0]["env"]:
        assert variable["name"].removeprefix("LUONG_").lower() in Settings.model_fields
