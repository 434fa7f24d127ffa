"""Every error that Cutline raises on purpose.

CutlineError
├── InputError         a query, label file, option or other thing that the user gave is unusable
├── ModelError         a model file is missing, damaged or of the wrong kind
├── MissingExtraError  an optional package is not installed
├── StoreError         an index, ledger or blob store is not the one expected
│   └── UnavailableError   it cannot be reached just now
├── MissingBlobError   stored bytes are not there
└── RefusedError       one page or image cannot be used; it is counted under its reason
    └── TransientError     the same request may work later
"""


class CutlineError(Exception):
    """The message is one line, fit to show to the user."""


class InputError(CutlineError):
    pass


class ModelError(CutlineError):
    pass


class MissingExtraError(CutlineError):
    def __init__(self, extra: str, purpose: str) -> None:
        super().__init__(extra, purpose)  # As given, so that it can be pickled.

    def __str__(self) -> str:
        extra, purpose = self.args
        return f"{purpose} needs the {extra} extra: in Cutline's folder, run pip install '.[{extra}]'"


class StoreError(CutlineError):
    pass


class UnavailableError(StoreError):
    pass


class MissingBlobError(CutlineError):
    pass


class RefusedError(CutlineError):
    """`reason` names a counter, so it is a fixed phrase; `detail` says the rest."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason


class TransientError(RefusedError):
    def __init__(self, reason: str, detail: str = "", retry_after: float = 0) -> None:
        super().__init__(reason, detail)
        self.retry_after = retry_after
