"""The processes that run flows: Prefect's server, the warm worker, and a command's own."""
