"""`/metrics`, for Prometheus."""

from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram
from prometheus_client import generate_latest as exposition
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from voicebooth.api.dependencies import Owner
from voicebooth.core.people import SHOWCASE
from voicebooth.studio.studio import Studio
from voicebooth.studio.takes.job import Job

router = APIRouter()

_FIRST_AUDIO_S = (0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2, 5, 15, 60, 300)
_FACTORS = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 5)
# A field of the pool's counters, its metric's name and kind, and what it counts.
_FROM_THE_POOL = (
    ("waiting", "queue_length", GaugeMetricFamily, "Requests waiting for the engine."),
    ("speaking", "speaking", GaugeMetricFamily, "Requests that the engine is serving."),
    ("loads", "loads", CounterMetricFamily, "Times that the model was loaded."),
    ("swaps", "swaps", CounterMetricFamily, "Times that the model made room for another."),
    ("crashes", "crashes", CounterMetricFamily, "Times that the engine died."),
)


class Metrics(Collector):
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self.registry = CollectorRegistry()
        self.registry.register(self)
        self._first_audio = self._histogram(
            "time_to_first_audio_seconds", "From a new take's start to its audio.", _FIRST_AUDIO_S
        )
        self._factor = self._histogram(
            "real_time_factor", "Seconds of work for each second of a new take.", _FACTORS
        )
        self._takes = self._counter("takes", "Takes, resumes and remakes that ended.", "status")
        self._failures = self._counter("failures", "Those that failed, by the error.", "code")
        for name in studio.pool.names():
            # A series that begins at zero lets `rate` see its first event.
            self._first_audio.labels(name)
            self._factor.labels(name)
            self._failures.labels(name, "engine_failed")

    def watch(self, job: Job) -> None:
        # Nobody waits for the showcase's takes.
        is_new = not job.is_planned and job.person != SHOWCASE
        job.task.add_done_callback(lambda _: self._record(job, is_new))

    def collect(self) -> Iterator[Metric]:
        counters = self._studio.pool.counters()
        for field, name, kind, about in _FROM_THE_POOL:
            family = kind(f"voicebooth_{name}", about, labels=["model"])
            for model, counts in counters.items():
                family.add_metric([model], getattr(counts, field))
            yield family
        used = self._studio.allowance.disk.of_all()
        yield GaugeMetricFamily("voicebooth_visitors_disk_bytes", "What visitors keep.", used)

    def _record(self, job: Job, is_new: bool) -> None:
        take = job.take
        self._takes.labels(take.engine, take.status).inc()
        if job.error:
            self._failures.labels(take.engine, job.error.code).inc()
        if is_new and take.first_audio_ms is not None:
            self._first_audio.labels(take.engine).observe(take.first_audio_ms / 1000)
        if is_new and take.status == "finished" and take.real_time_factor:
            self._factor.labels(take.engine).observe(take.real_time_factor)

    def _histogram(self, name: str, about: str, buckets: tuple[float, ...]) -> Histogram:
        return Histogram(
            name, about, ["model"], "voicebooth", registry=self.registry, buckets=buckets
        )

    def _counter(self, name: str, about: str, label: str) -> Counter:
        return Counter(name, about, ["model", label], "voicebooth", registry=self.registry)


@router.get("/metrics", response_class=Response)
async def metrics(request: Request, _: Owner) -> Response:
    """For Prometheus. On a public server it takes the owner's key."""
    return Response(exposition(request.app.state.metrics.registry), media_type=CONTENT_TYPE_LATEST)
