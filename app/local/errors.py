import click


class LocalError(click.ClickException):
    """Something on this machine that its operator can put right, so it is shown without a traceback."""
