"""Run `deploy/nginx.conf` in a real nginx, and check the manifests against their schemas."""

import re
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
SETTINGS = Settings.model_fields
STOP_SECONDS = SETTINGS["stop_seconds"].default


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
    ours = ours.replace("/var/log/nginx/luong.log", "access")
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    top = "daemon off; master_process off; pid pid; events {}"
    (folder / "nginx.conf").write_text(f"{top} http {{ access_log inherited; {paths} {ours} }}")
    command = [program, "-p", folder, "-c", "nginx.conf", "-e", "errors"]
    with (
        (folder / "stderr").open("w") as stderr,
        subprocess.Popen(command, stderr=stderr) as process,
    ):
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


def test_nginx_passes_long_queries_and_large_files_and_logs_no_text_or_key(tmp_path):
    port, replica, dead = free_ports(3)
    fields = {"source": "en", "target": "de", "api_key": "hush"}
    with (
        server("--port", replica, "--root-path", "/mt", "--models", toy.BUNDLE),
        nginx(tmp_path, port, (replica, dead)) as url,
        httpx.Client(base_url=f"{url}/mt/", timeout=60, trust_env=False) as client,
    ):
        for _ in range(2):  # One of them meets the dead replica first, which nginx would log.
            query = fields | {"q": "Red tree." + " " * 50_000}
            assert client.post("libretranslate/translate", params=query).is_success
        large = client.post("translate/file", files={"file": ("a.pdf", bytes(5 * 2**20))})
        assert "PDF" in large.json()["detail"]
        forged = {"X-Forwarded-Proto": "https"}
        upload = {"data": fields, "files": {"file": ("hush.txt", b"Red tree.")}, "headers": forged}
        link = client.post("libretranslate/translate_file", **upload).json()["translatedFileUrl"]
        assert link.startswith(f"{url}/mt/")
        assert client.get(link).text == "Baum rot."
    logs = [tmp_path / name for name in ("access", "inherited", "errors", "stderr")]
    logged = "".join(log.read_text() for log in logs if log.exists())
    assert logged.count(" POST ") == 4
    assert not re.search("hush|tree", logged)


def test_compose_builds_anew_and_waits_for_the_services_deadline():
    [service] = yaml.safe_load((DEPLOY.parent / "docker-compose.yml").read_text())[
        "services"
    ].values()
    assert service["pull_policy"] == "build"
    assert int(service["stop_grace_period"].removesuffix("s")) > STOP_SECONDS
    assert {name.removeprefix("LUONG_").lower() for name in service["environment"]} <= {*SETTINGS}


def test_the_manifests_fit_their_schemas_and_the_service():
    base = DEPLOY / "base"
    listed = yaml.safe_load((base / "kustomization.yaml").read_text())["resources"]
    deployment, *_ = resources = [yaml.safe_load((base / file).read_text()) for file in listed]
    for resource in resources:
        kubernetes_validate.validate(resource, "1.33", strict=True)
    pod = deployment["spec"]["template"]["spec"]
    assert pod["enableServiceLinks"] is False
    for variable in pod["containers"][0]["env"]:
        assert variable["name"].removeprefix("LUONG_").lower() in SETTINGS
    [drain] = (
        int(each["value"]) for each in pod["containers"][0]["env"] if "DRAIN" in each["name"]
    )
    assert pod["terminationGracePeriodSeconds"] > drain + STOP_SECONDS
    [budget] = (each["spec"] for each in resources if each["kind"] == "PodDisruptionBudget")
    assert (budget["maxUnavailable"], budget["selector"]) == (1, deployment["spec"]["selector"])
