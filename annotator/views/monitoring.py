"""For load balancers and Prometheus."""

from collections.abc import Iterator

from django.contrib.auth.decorators import login_not_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from rest_framework.decorators import api_view, permission_classes
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request

from annotator.models import Job, Worker
from annotator.services.health import NEEDED_TO_SERVE, faults


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok", content_type="text/plain")


@login_not_required
def ready(request: HttpRequest) -> HttpResponse:
    """It names what fails, but not how: anyone may ask."""
    found = {name: "failing" if fault else "ok" for name, fault in faults([*NEEDED_TO_SERVE, "broker"]).items()}
    return JsonResponse(found, status=200 if all(found[name] == "ok" for name in NEEDED_TO_SERVE) else 503)


class _Installation(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        now = timezone.now()
        jobs = GaugeMetricFamily("byname_jobs", "Jobs by kind and state.", labels=["kind", "state"])
        for kind, state, count in Job.objects.order_by().values_list("kind", "state").annotate(Count("pk")):
            jobs.add_metric([kind, state], count)
        oldest = Job.objects.filter(state=Job.State.QUEUED).last()
        waited = (now - oldest.created).total_seconds() if oldest else 0
        silence = GaugeMetricFamily(
            "byname_worker_silence_seconds", "Since its last heartbeat.", labels=["name", "queue"]
        )
        memory = GaugeMetricFamily("byname_worker_memory_bytes", "With its children.", labels=["name", "queue"])
        for worker in Worker.objects.all():
            silence.add_metric([worker.name, worker.queue], (now - worker.seen).total_seconds())
            memory.add_metric([worker.name, worker.queue], worker.memory << 20)
        yield from (
            jobs,
            GaugeMetricFamily("byname_job_wait_seconds", "Of the oldest queued job.", waited),
            silence,
            memory,
        )


@extend_schema(exclude=True)
@api_view(["GET"])
@permission_classes([IsAdminUser])
def metrics(request: Request) -> HttpResponse:
    shared = CollectorRegistry()
    shared.register(_Installation())
    return HttpResponse(generate_latest(REGISTRY) + generate_latest(shared), content_type=CONTENT_TYPE_LATEST)
