"""Carries pages through the stages by way of the ledger. Both runners are thin callers of this."""
