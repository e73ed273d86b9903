# The default target serves the shipped models. `--target train` adds torch and the exporters.
ARG BASE=python:3.11-slim

FROM ${BASE} AS installed
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
RUN python3 -m venv /opt/luong
COPY . /source
RUN /opt/luong/bin/pip install --constraint /source/constraints.txt /source

FROM installed AS installed-train
# A web page or a folder with torch's CPU wheel. PyPI's torch brings gigabytes of CUDA.
ARG TORCH_SOURCE=https://download.pytorch.org/whl/cpu/torch/
RUN /opt/luong/bin/pip install --constraint /source/constraints.txt \
        --no-deps --no-index --find-links "${TORCH_SOURCE}" torch \
    && /opt/luong/bin/pip install --constraint /source/constraints.txt "/source[train]"

FROM installed AS installed-serve
# The Python module has onnxruntime linked in; the shared library is for C programs.
RUN /opt/luong/bin/pip uninstall --yes pip setuptools \
    && rm -f /opt/luong/lib/python*/site-packages/onnxruntime/capi/libonnxruntime.so*

FROM ${BASE} AS common
ENV PATH=/opt/luong/bin:$PATH \
    PYTHONDONTWRITEBYTECODE=1 \
    LUONG_HOST=0.0.0.0 \
    LUONG_PORT=8000
RUN useradd --uid 10001 --user-group --no-create-home luong \
    && install -d -o luong -g luong /models /work \
    && install -d -m 1777 /scratch
USER 10001:10001
WORKDIR /work
ENTRYPOINT ["luong"]

FROM common AS train
COPY --from=installed-train /opt/luong /opt/luong
# By default torch names this folder after the user, and fails for a `--user 1000` with no name.
ENV TORCHINDUCTOR_CACHE_DIR=/tmp/torch
CMD ["train", "--help"]

FROM common AS serve
COPY --from=installed-serve /opt/luong /opt/luong
# For the spool. A volume is writable in a read-only container and, unlike /dev/shm, is no memory.
ENV TMPDIR=/scratch
VOLUME /scratch
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s CMD ["python3", "-c", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['LUONG_PORT'])); c.request('GET', '/ready'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["serve"]
