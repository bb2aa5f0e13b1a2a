"""The exception and warning that users see."""


class LogcastError(Exception):
    """An invalid input or an exceeded limit. The message is one sentence that names the cause."""

    def format_for_series(self, name: str) -> str:
        """Return the message, prefixed with the series `name` unless it already contains it."""
        return str(self) if name in str(self) else f"{name}: {self}"


class LogcastWarning(UserWarning):
    """A fact about the data or the model that affects how a result should be read."""
