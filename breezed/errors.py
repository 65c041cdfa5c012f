"""Failures that a user can act on.

Each message names the cause and, where there is one, the remedy.
"""


class BreezedError(Exception):
    """Its message is shown to the user as it is, with `status` over HTTP."""

    status = 500


class Invalid(BreezedError):
    """The request or a file is wrong, and trying again cannot help."""

    status = 400


class Unauthorized(BreezedError):
    """A device that is not paired."""

    status = 401


class Forbidden(BreezedError):
    """It is outside what this caller may reach."""

    status = 403


class NotFound(BreezedError):
    """A name stands for nothing."""

    status = 404


class Conflict(BreezedError):
    """It cannot be done in the present state."""

    status = 409


class TooLarge(BreezedError):
    """It is past a limit on size."""

    status = 413


class TooMany(BreezedError):
    """It is past a limit on number, for now."""

    status = 429


class UpstreamError(BreezedError):
    """A model server, a search backend or a site failed."""

    status = 502


class Unavailable(BreezedError):
    """The daemon cannot do this now: it is stopping, or its disk is full."""

    status = 503


def first_of(error: BaseException) -> BaseException:
    """The error itself, out of the groups that nurseries wrap it in."""
    return first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
