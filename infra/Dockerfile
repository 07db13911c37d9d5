# One image for the driver, the workers and the servers, so that their versions agree.
# From the repository's root:  docker build -f infra/Dockerfile -t agrischolar .
# The bundled DSSAT runs only on x86_64.
FROM --platform=linux/amd64 python:3.11-slim-bookworm

ENV PYTHONUNBUFFERED=1 \
    OMP_NUM_THREADS=1 \
    OPENBLAS_NUM_THREADS=1 \
    DO_NOT_TRACK=1 \
    HF_HUB_DISABLE_TELEMETRY=1 \
    MLFLOW_DISABLE_TELEMETRY=true \
    MLFLOW_MODEL_CATALOG_URI="" \
    ORT_DISABLE_TELEMETRY=1 \
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false \
    PREFECT_SERVER_ANALYTICS_ENABLED=false

COPY pyproject.toml requirements.lock README.md LICENSE NOTICE /src/
COPY agrischolar /src/agrischolar
COPY configs /src/configs
COPY flows /src/flows
COPY tasks /src/tasks
RUN pip install --no-cache-dir --constraint /src/requirements.lock "/src[postgres]" \
    && rm -r /src \
    && useradd --create-home --uid 1000 agrischolar \
    && install --directory --owner agrischolar /work /artifacts

USER 1000
WORKDIR /work
CMD ["agrischolar", "--help"]
