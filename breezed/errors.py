"""Failures that a user can act on. Each message names the cause and, where there is one, the remedy."""


class BreezedError(Exception):
    status = 500


class Invalid(BreezedError):
    status = 400


class Forbidden(BreezedError):
    status = 403


class NotFound(BreezedError):
    status = 404


class Conflict(BreezedError):
    status = 409


class TooLarge(BreezedError):
    status = 413


class TooMany(BreezedError):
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
