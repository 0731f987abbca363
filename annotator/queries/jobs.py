"""Which of a project's jobs its pages show."""

from django.db.models import Q

from annotator.models import Job, Project
from annotator.queries.overview import live_workers

DOWNLOADS = 3  # model archives and wheels that stay on offer


def jobs_to_show(project: Project, kind: Job.Kind) -> list[Job]:
    """All that are under way, in their turn; and the last to end, if it ended badly and nothing was asked for since."""
    jobs = project.jobs.filter(kind=kind)
    last_to_end = jobs.exclude(finished=None).order_by("-finished").values("pk")[:1]
    recent = list(jobs.filter(Q(state__in=Job.OPEN) | Q(pk__in=last_to_end)).order_by("pk"))
    shown = sorted((job for job in recent if job.is_open), key=lambda job: job.state != Job.State.RUNNING)
    for job in recent:
        if job.finished and job.state != Job.State.DONE and all(other.created <= job.finished for other in recent):
            shown.append(job)
    return shown


def model_downloads(project: Project) -> list[Job]:
    made = project.jobs.filter(kind__in=[Job.Kind.ARCHIVE, Job.Kind.PACKAGE], state=Job.State.DONE)
    return list(made.exclude(file="")[:DOWNLOADS])


def running_ahead_of(job: Job) -> str | None:
    """The kind of job, in any project, that keeps a worker from this one. None if a worker is free."""
    kinds = list(Job.objects.filter(queue=job.queue, state=Job.State.RUNNING).values_list("kind", flat=True))
    return kinds[0] if kinds and len(kinds) >= live_workers().filter(queue=job.queue).count() else None


def last_search(project: Project) -> Job | None:
    """The search whose mistakes are in the queue."""
    return project.jobs.filter(kind=Job.Kind.MISTAKES, state=Job.State.DONE).first()
