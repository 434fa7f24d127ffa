"""The Celery services."""
