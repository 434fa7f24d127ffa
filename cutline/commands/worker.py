import click

from cutline.commands import options

MODEL_KINDS = {
    "fetcher": (),
    "image-scorer": ("image",),
    "caption-scorer": ("caption",),
    "assigner": (),
    "annotator": ("keywords",),
}


@click.command()
@click.argument("service", type=click.Choice(list(MODEL_KINDS)))
@options.broker
@options.index
@click.option(
    "--model",
    metavar="NAME|FILE",
    envvar="CUTLINE_MODEL",
    show_envvar=True,
    help="This service's model: 'default', 'paper', 'siglip' or a file from `cutline train`.",
)
@click.option("--processes", type=click.IntRange(1), default=1, show_default=True)
@click.option("--metrics-port", type=click.IntRange(1, 65535), help="Serve Prometheus metrics here.")
@click.option("--metrics-host", default="127.0.0.1", show_default=True)
def command(
    service: str,
    broker: str | None,
    place: str,
    model: str | None,
    processes: int,
    metrics_port: int | None,
    metrics_host: str,
) -> None:
    """Run one service as a Celery worker."""
    if not broker:
        raise click.UsageError("a worker needs --broker, or CUTLINE_BROKER")
    if service == "annotator" and not model:
        raise click.UsageError(
            "the annotator needs --model: 'siglip', or a file from `cutline train keywords`"
        )
    from cutline.pipeline.models import Models
    from cutline.workers.service import serve

    models = Models.pick([model] if model else [], MODEL_KINDS[service])
    serve(service, broker, place, models, processes, (metrics_host, metrics_port) if metrics_port else None)
