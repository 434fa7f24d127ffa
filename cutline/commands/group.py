"""Commands that load only when they are called."""

from importlib import import_module

import click


class Commands(click.Group):
    """The command NAME is `command` in the module `cutline.commands.<prefix>NAME`."""

    def __init__(self, prefix: str, names: tuple[str, ...], help: str) -> None:
        super().__init__(help=help, context_settings={"help_option_names": ["-h", "--help"]})
        self._prefix = prefix
        self._names = names

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._names:
            return None
        command: click.Command = import_module(f"cutline.commands.{self._prefix}{cmd_name}").command
        return command
