"""What `/metrics` reports. Several workers keep theirs in a folder, from which any can sum them."""

import os

import prometheus_client
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, multiprocess

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
"""Must be set before a worker imports this module."""
MEDIA_TYPE = prometheus_client.CONTENT_TYPE_PLAIN_0_0_4

prometheus_client.disable_created_metrics()
_OWN = CollectorRegistry()

REQUESTS = Counter("luong_requests", "Requests answered.", ["route", "status"], registry=_OWN)
LATENCY = Histogram(
    "luong_request_seconds",
    "From a request's headers to the end of its reply.",
    ["route"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
    registry=_OWN,
)
QUEUED_REQUESTS, QUEUED_SECONDS = (
    Gauge(f"luong_queue_{unit}", meaning, multiprocess_mode="livesum", registry=_OWN)
    for unit, meaning in (
        ("requests", "Requests accepted and not yet answered."),
        ("seconds", "An estimate of the work in those."),
    )
)
BATCH_SIZE = Histogram(
    "luong_batch_size", "Sentences in a batch.", buckets=(1, 2, 4, 8, 16, 32, 64), registry=_OWN
)
PIECES = Counter("luong_pieces", "Pieces read and written.", ["model", "side"], registry=_OWN)


def exposition() -> bytes:
    registry = _OWN
    if FOLDER_VARIABLE in os.environ:
        multiprocess.MultiProcessCollector(registry := CollectorRegistry())
    return prometheus_client.generate_latest(registry)
