"""Keeps the suite inside CI's time limit, by sparing work that no test looks at."""

import os

from tls_proxy import write_certificate

# The longest files go first, so that neither of CI's two workers is left with one at the end.
LONGEST_FILES = (
    "pipeline/test_serve.py",
    "scale/test_durability.py",
    "desk/test_editors_day.py",
    "checking/test_staleness.py",
    "learning/test_training.py",
    "checking/test_pages.py",
    "pipeline/test_check.py",
    "checking/test_publishers.py",
    "manual/test_tutorial.py",
    "papers/test_systems.py",
    "pipeline/test_web.py",
    "pipeline/test_prefect.py",
    "scale/test_cluster.py",
    "desk/test_browser.py",
    "checking/test_any_order.py",
    "test_project.py",
    "learning/test_upgrade.py",
    "storage/test_purging.py",
    "stance/test_encoders.py",
    "stance/test_reader.py",
    "desk/test_undoing.py",
)
# These look after deployments and automations. The tests of `serve` have servers of their own.
IDLE_SERVICES = (
    *("CANCELLATION_CLEANUP", "CLEANUP_RECONCILER", "FOREMAN", "LATE_RUNS"),
    *("PAUSE_EXPIRATIONS", "REPOSSESSOR", "SCHEDULER", "TRIGGERS"),
)


def longest_first(tests, folder):
    """The tests of the longest files, and then the rest as they were."""
    places = {folder / name: place for place, name in enumerate(LONGEST_FILES)}
    return sorted(tests, key=lambda test: places.get(test.path, len(places)))


def server_environment():
    """For the shared Prefect server. By default it has a transaction for each state of a task."""
    services = {f"{name}_ENABLED": "false" for name in IDLE_SERVICES}
    for recorder in ("TASK_RUN_RECORDER", "EVENT_PERSISTER"):
        services |= {f"{recorder}_BATCH_SIZE": "500", f"{recorder}_FLUSH_INTERVAL": "1"}
    settings = {f"PREFECT_SERVER_SERVICES_{name}": value for name, value in services.items()}
    return os.environ | settings | {"PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false"}


def trust_one_certificate(path):
    """Each client of Prefect's would parse every root certificate, though it speaks plain HTTP."""
    write_certificate(path)
    os.environ["PREFECT_API_SSL_CERT_FILE"] = str(path)


def retry_at_once():
    """Tasks are retried as often as ever, with no pause between the tries."""
    from stancehouse.tasks import collecting, searching, watching

    for task in (collecting.collect_feed, searching.search, watching.watch_publisher):
        task.retry_delay_seconds = 0
