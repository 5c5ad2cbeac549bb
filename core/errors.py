"""Errors whose message is written for the user."""


class StancehouseError(Exception):
    """A failure that the user can mend.

    Its message names the cause and the cure, so commands print it without a traceback.
    """


class InputError(StancehouseError, ValueError):
    """A file, argument or setting can't be used."""


class ModelUnavailableError(StancehouseError):
    """A model can't be downloaded or loaded."""


class MissingExtraError(ModelUnavailableError):
    """A library of one of the package's extras is not installed."""

    def __init__(self, library: str, extra: str) -> None:
        super().__init__(library, extra)

    def __str__(self) -> str:
        library, extra = self.args
        command = f'pip install ".[{extra}]"'
        return f"{library} is not installed. In a clone of stancehouse, run `{command}`."


class WarehouseError(StancehouseError):
    """The warehouse can't be read or written."""


class DamagedDatabaseError(WarehouseError):
    """One of the SQLite files beside the warehouse is damaged."""


class NothingAnsweredError(StancehouseError):
    """Every engine or every poll of a run failed. `result` is what the run has to tell anyway."""

    def __init__(self, message: str, result: object = None) -> None:
        super().__init__(message)
        self.result = result


class StoppedError(StancehouseError):
    """A run was cancelled, or whoever asked for it has gone."""


class QuarantineError(StancehouseError):
    """A batch failed validation and was set aside."""


class ClusterError(StancehouseError):
    """The Dask cluster can't be reached, or can't do the work."""


class PollError(InputError):
    """A feed or a publisher could not be polled. If it is `transient`, asking again soon may do."""

    def __init__(self, message: str, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient
