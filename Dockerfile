# Voicebooth with every model. See docs/guides/docker.md.
FROM vllm/vllm-omni:v0.30.0

ENV PIP_NO_CACHE_DIR=1 \
    UV_NO_CACHE=1 \
    UV_COMPILE_BYTECODE=1

# The engine is the image's own Python. It gains Gepard's codec and IndexTTS's text tools.
WORKDIR /opt/source
COPY requirements-gpu.txt ./
RUN python3 -m pip install --break-system-packages uv==0.13.15 \
    && python3 -m uv pip install --python "$(command -v python3)" --break-system-packages \
        --no-deps -r requirements-gpu.txt

# Ubuntu 24.04 may already have a user 1000, under any name.
RUN getent passwd 1000 || useradd --no-log-init --uid 1000 voicebooth
RUN install -d -o 1000 -g 1000 /opt/voicebooth /opt/local /data
USER 1000

# The app has an environment of its own, so that the engine's pins never bind it.
COPY requirements.txt requirements-transcribe.txt ./
RUN python3 -m uv venv --python "$(command -v python3)" /opt/voicebooth \
    && python3 -m uv pip install --python /opt/voicebooth \
        -r requirements.txt -r requirements-transcribe.txt
COPY --chown=1000:1000 . /opt/source/app
RUN python3 -m uv pip install --python /opt/voicebooth --no-deps /opt/source/app

# Weights, compiled kernels, voices and takes all lie on the one volume. The base image points
# the kernels' caches at /tmp. On a Space the volume is a bucket, so the app moves all of these to
# the image's own disk, and keeps a copy of the library in the bucket.
ENV PATH=/opt/voicebooth/bin:$PATH \
    HOME=/data \
    HF_HOME=/data/huggingface \
    VLLM_CACHE_ROOT=/data/.cache/vllm \
    TORCHINDUCTOR_CACHE_DIR=/data/.cache/torchinductor \
    TRITON_CACHE_DIR=/data/.triton/cache \
    VOICEBOOTH_IMAGE_VOLUME=/data \
    VOICEBOOTH_IMAGE_DISK=/opt/local \
    VOICEBOOTH_DATA_DIR=/data/voicebooth \
    VOICEBOOTH_ENGINE_STATE_DIR=/data/engines \
    VOICEBOOTH_HOST=0.0.0.0 \
    VOICEBOOTH_PORT=7860
WORKDIR /data
VOLUME /data
EXPOSE 7860
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['VOICEBOOTH_PORT']), timeout=10); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT []
CMD ["voicebooth", "serve"]
