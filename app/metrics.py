"""The Prometheus metrics that `/metrics` reports.

Several workers keep their values in files in one folder, so any worker can report the sum.
"""

import os

import prometheus_client
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, multiprocess

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
"""Names that folder. prometheus_client reads it on import, so it is set before a worker starts."""
MEDIA_TYPE = prometheus_client.CONTENT_TYPE_PLAIN_0_0_4

prometheus_client.disable_created_metrics()
_REGISTRY = CollectorRegistry()

REQUESTS = Counter("luong_requests", "Requests answered.", ["route", "status"], registry=_REGISTRY)
LATENCY = Histogram(
    "luong_request_seconds",
    "From a request's headers to the end of its reply.",
    ["route"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
    registry=_REGISTRY,
)
QUEUED_REQUESTS = Gauge(
    "luong_queue_requests",
    "Requests accepted and not yet answered.",
    multiprocess_mode="livesum",
    registry=_REGISTRY,
)
QUEUED_SECONDS = Gauge(
    "luong_queue_seconds",
    "An estimate of the work in those.",
    multiprocess_mode="livesum",
    registry=_REGISTRY,
)
BATCH_SIZE = Histogram(
    "luong_batch_size",
    "The sentences in a batch, as each of them finished.",
    buckets=(1, 2, 4, 8, 16, 32, 64),
    registry=_REGISTRY,
)
PIECES = Counter("luong_pieces", "Pieces read and written.", ["model", "side"], registry=_REGISTRY)


def exposition() -> bytes:
    """Return the metrics in Prometheus's text format, summed over all workers."""
    if FOLDER_VARIABLE not in os.environ:
        return prometheus_client.generate_latest(_REGISTRY)
    all_workers = CollectorRegistry()
    multiprocess.MultiProcessCollector(all_workers)
    return prometheus_client.generate_latest(all_workers)
