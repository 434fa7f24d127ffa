"""Workers log one JSON object a line, to standard error."""

import json
import logging
from datetime import UTC, datetime

FIELDS = ("stage", "job", "url", "state", "detail")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            "pid": record.process,
        }
        line |= {name: vars(record)[name] for name in FIELDS if name in vars(record)}
        if drops := vars(record).get("drops"):
            line["drops"] = [json.loads(drop) for drop in drops]
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


def set_up() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("cutline").setLevel(logging.INFO)
    logging.getLogger("opensearch").setLevel(logging.ERROR)  # Its warnings repeat our own.
