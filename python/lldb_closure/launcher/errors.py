"""The launcher's one exception."""


class LauncherError(Exception):
    """A failure whose message names the cause and what to try."""
