"""One Celery worker, with its own queue and its sweeper.

The ledger holds the pages. A Celery message is only a hint that a stage has work, so it may be lost,
late or doubled. The sweeper sends one whenever work is due, a dead worker's included.
"""

import ctypes
import logging
import multiprocessing
import os
import socket
import ssl
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress

from celery import Celery, signals
from kombu.exceptions import OperationalError

from cutline.pipeline.models import Models, caption_model, image_model, keyword_model
from cutline.workers import logs, roll
from cutline.workers.shift import Shift
from cutline_common.errors import StoreError
from cutline_common.index import open_index
from cutline_common.ledger.entries import CAPTION_SCORER, FETCHER, IMAGE_SCORER
from cutline_common.ledger.redis import CONNECT_SECONDS, REPLY_SECONDS, RedisLedger
from cutline_common.messages import Message

TASK = "cutline.work"
SWEEP_SECONDS = 0.1
SLOW_SWEEP_SECONDS = 2

log = logging.getLogger(__name__)


class Hint(Message):
    service: str


def queue_of(service: str) -> str:
    return f"cutline.{service}"


def celery_app(broker: str) -> Celery:
    app = Celery("cutline", broker=broker)
    app.conf.update(
        broker_transport="cutline.workers.transport:Transport",
        # Kombu would check no certificate unless told to.
        broker_use_ssl=broker.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        accept_content=["json"],
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_redirect_stdouts=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        # Without timeouts, a worker can wait for ever on a connection that a restart has broken.
        broker_transport_options={
            "socket_timeout": REPLY_SECONDS,
            "socket_connect_timeout": CONNECT_SECONDS,
            "socket_keepalive": True,
        },
    )
    return app


def serve(
    service: str, broker: str, place: str, models: Models, processes: int, metrics: tuple[str, int] | None
) -> None:
    """Check the broker, the index and the model, and then work until SIGTERM."""
    with closing(RedisLedger(broker)) as ledger:
        roll.check_index(ledger, place)
        with open_index(place, create=True) as index:
            shown, identity = index.place, roll.identity_of(index)
        if models.keywords:
            with ProcessPoolExecutor(1) as pool:  # Torch hangs in a fork of a process that has used it.
                pool.submit(_warm, models.keywords).result()
        presence = roll.Presence(
            service=service,
            host=socket.gethostname(),
            pid=os.getpid(),
            place=shown,
            index=identity,
            model=_version(service, models),
        )
        if metrics:
            _serve_metrics(ledger, *metrics)
        logs.set_up()
        app = celery_app(broker)
        _work(app, ledger, presence, processes, broker, place, models)
        with suppress(StoreError):
            roll.sign_off(ledger, presence)


def _work(
    app: Celery,
    ledger: RedisLedger,
    me: roll.Presence,
    processes: int,
    broker: str,
    place: str,
    models: Models,
) -> None:
    stop = multiprocessing.RawValue(ctypes.c_bool)  # No lock, which a killed process could keep.
    shift = Shift(me.service, broker, place, models, lambda: stop.value or os.getppid() != me.pid)

    def work(hint: Hint) -> None:
        shift.work()

    def on_ready(**_: object) -> None:
        log.info("ready", extra={"stage": me.service, "detail": me.model})
        threading.Thread(target=_sweep, args=(app, ledger, me), daemon=True).start()

    def on_shutdown(**_: object) -> None:
        stop.value = True

    app.task(name=TASK, pydantic=True)(work)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Or Celery replaces our handler.
    signals.worker_ready.connect(on_ready)
    signals.worker_shutting_down.connect(on_shutdown)
    app.Worker(
        hostname=f"{me.service}-{me.pid}@{me.host}",
        queues=[queue_of(me.service)],
        concurrency=processes,
        pool="prefork",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _sweep(app: Celery, ledger: RedisLedger, me: roll.Presence) -> None:
    swept_at = 0.0
    while True:
        slow = time.monotonic() - swept_at > SLOW_SWEEP_SECONDS
        try:
            if slow:
                swept_at = time.monotonic()
                roll.sign(ledger, me)
            if _has_work(ledger, me.service, slow) and not ledger.command("LLEN", queue_of(me.service)):
                app.send_task(TASK, [Hint(service=me.service).model_dump()], queue=queue_of(me.service))
        except (StoreError, OperationalError) as error:
            log.warning("waiting", extra={"stage": me.service, "detail": str(error)})
            time.sleep(SLOW_SWEEP_SECONDS)
        time.sleep(SWEEP_SECONDS)


def _has_work(ledger: RedisLedger, service: str, slow: bool) -> bool:
    if service == roll.ANNOTATOR:  # Its work is listed by the index.
        return slow
    stalled = slow and service == FETCHER and any(state.is_idle for state in ledger.states())
    return stalled or ledger.is_due(service)


def _warm(choice: str) -> None:
    keyword_model(choice).warm()


def _version(service: str, models: Models) -> str | None:
    if models.keywords:
        return keyword_model(models.keywords).version
    if service == IMAGE_SCORER:
        return image_model(models.image).version
    return caption_model(models.caption).version if service == CAPTION_SCORER else None


def _serve_metrics(ledger: RedisLedger, host: str, port: int) -> None:
    from prometheus_client import start_http_server

    from cutline_common.ledger.metrics import registry_of

    start_http_server(port, host, registry_of(ledger))
