"""The query API, joined to the other services and put on a port."""
