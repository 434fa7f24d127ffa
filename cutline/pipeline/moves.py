"""What the ledger is told when a stage succeeds, refuses a page, or fails."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence

from pydantic import ValidationError

from cutline_common.errors import CutlineError, ModelError, RefusedError, StoreError, TransientError
from cutline_common.ledger import counters
from cutline_common.ledger.entries import STAGES, Claim, Move
from cutline_common.messages import Drop, Message, Task

TRIES = 3
BACK_OFF_SECONDS = (0.5, 2.0)
OUTAGE_SECONDS = 2.0

log = logging.getLogger(__name__)


def onward(
    claim: Claim,
    message: Message | None,
    drops: Sequence[Drop] = (),
    tasks: Sequence[Task] = (),
    counts: Mapping[str, int] | None = None,
) -> Move:
    """Pass the message to the next stage or, with none, close the entry."""
    totals = Counter(counters.skipped(claim.stage, drop.what, drop.reason) for drop in drops)
    totals.update({counters.handled(claim.stage): 1, **(counts or {})})
    lines = [drop.model_dump_json() for drop in drops if not drop.routine]
    if message is None:
        return Move(claim, "done", claim.stage, tasks=tasks, counts=totals, log=lines)
    following = STAGES[STAGES.index(claim.stage) + 1]
    return Move(claim, "due", following, message.model_dump_json(), tasks=tasks, counts=totals, log=lines)


def is_outage(error: Exception) -> bool:
    """A fault of the index, ledger or disk is no page's fault, and uses none of its tries."""
    return isinstance(error, StoreError | OSError)


def after_error(claim: Claim, error: Exception, is_source: bool = False) -> Move:
    if is_outage(error):
        log.warning("waiting", extra={"stage": claim.stage, "url": claim.url, "detail": str(error)})
        return _again(claim, counters.OUTAGE, claim.attempts, OUTAGE_SECONDS)
    drop = _drop(claim, error, is_source)
    if isinstance(error, RefusedError) and not isinstance(error, TransientError):
        return onward(claim, None, [drop])
    if claim.attempts + 1 >= TRIES:
        return set_aside(claim, drop)
    asked = error.retry_after if isinstance(error, TransientError) else 0
    return _again(claim, drop.reason, claim.attempts + 1, max(asked, BACK_OFF_SECONDS[claim.attempts]))


def set_aside(claim: Claim, drop: Drop) -> Move:
    counts = {counters.failed(claim.stage, drop.what, drop.reason): 1}
    problem = drop.model_dump_json()
    return Move(claim, "failed", claim.stage, claim.message, problem=problem, counts=counts, log=[problem])


def _again(claim: Claim, reason: str, attempts: int, delay: float) -> Move:
    counts = {counters.retried(claim.stage, reason): 1}
    return Move(claim, "due", claim.stage, claim.message, attempts, delay, counts=counts)


def _drop(claim: Claim, error: Exception, is_source: bool) -> Drop:
    if isinstance(error, RefusedError):
        reason, detail = error.reason, error.detail
    elif isinstance(error, ValidationError):
        reason, detail = "malformed message", error.errors()[0]["msg"]
    elif isinstance(error, ModelError):
        reason, detail = "unusable model", str(error)
    elif isinstance(error, CutlineError):
        reason, detail = "unusable input", str(error)
    else:
        log.error("internal error", exc_info=error, extra={"stage": claim.stage, "url": claim.url})
        reason, detail = "internal error", repr(error)
    return Drop(what="source" if is_source else "page", url=claim.url, reason=reason, detail=detail[:500])
