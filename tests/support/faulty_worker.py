"""`cutline worker` with faults put in, as the variable FAULTS asks.

twice:   every Celery message is sent twice, and every page is scored, written and reported twice
poison:  scoring the page poison.html kills the process
hurried: leases last two seconds
"""

import os
import signal

from celery import Celery

from cutline.cli import main
from cutline.pipeline import desk, scoring
from cutline_common.index import PictureIndex
from cutline_common.ledger.redis import RedisLedger


def double(owner, name):
    once = getattr(owner, name)

    def twice(*arguments, **options):
        once(*arguments, **options)
        return once(*arguments, **options)

    setattr(owner, name, twice)


def poisoned(page, *arguments, score=scoring.score_images):
    if page.url.endswith("/poison.html"):
        os.kill(os.getpid(), signal.SIGKILL)
    return score(page, *arguments)


faults = os.environ["FAULTS"].split()
if "twice" in faults:
    double(Celery, "send_task")
    double(RedisLedger, "settle")
    double(PictureIndex, "write")
    for stage in ("score_images", "score_captions"):
        double(scoring, stage)
if "poison" in faults:
    scoring.score_images = poisoned
if "hurried" in faults:
    desk.LEASE_SECONDS = 2
main()
