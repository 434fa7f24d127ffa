"""A problem that comes up again and again is counted each time, and listed once."""

from collections.abc import Sequence

from cutline_common.messages import Drop
from cutline_fetcher.context import Context
from cutline_fetcher.web import traps
from cutline_fetcher.web.guard import site_key


def told_once(context: Context, drops: Sequence[Drop]) -> tuple[Drop, ...]:
    topics = list(map(_topic, drops))
    untold = set(context.first_seen([topic for topic in dict.fromkeys(topics) if topic]))
    result = []
    for drop, topic in zip(drops, topics, strict=True):
        result.append(drop.model_copy(update={"routine": True}) if topic and topic not in untold else drop)
        untold.discard(topic)
    return tuple(result)


def _topic(drop: Drop) -> str:
    if drop.reason in (traps.TRAP, traps.TOO_MANY):
        return f"told:{drop.reason}:{site_key(drop.url)}"
    return f"told:{drop.reason}:{drop.url}" if drop.what == "image" and not drop.routine else ""
