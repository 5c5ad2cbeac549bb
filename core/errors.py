"""Errors whose message is written for the user."""


class StancehouseError(Exception):
    """Its message names the cause and the cure, so commands print it without a traceback."""


class InputError(StancehouseError, ValueError):
    """A file, argument or setting can't be used."""


class ModelUnavailableError(StancehouseError):
    """A model can't be downloaded or loaded."""


class WarehouseError(StancehouseError):
    """The warehouse can't be read or written."""


class QuarantineError(StancehouseError):
    """A batch failed validation and was set aside."""


class ClusterError(StancehouseError):
    """The Dask cluster can't be reached, or can't do the work."""


class SourceError(InputError):
    """A source of claims could not be polled. If it is `transient`, asking again soon may do."""

    def __init__(self, message: str, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient
