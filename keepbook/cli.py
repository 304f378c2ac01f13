"""The `keepbook` command. Commands are imported only when they run, so that it starts at once."""

import ast
import importlib
import pkgutil
from pathlib import Path
from typing import Any

import click

COMMANDS = Path(__file__).with_name("commands")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        # A trailing underscore sets a module apart from a Python keyword.
        return sorted(module.name.rstrip("_").replace("_", "-") for module in pkgutil.iter_modules([str(COMMANDS)]))

    def _module(self, name: str) -> str:
        module = name.replace("-", "_")
        return module if (COMMANDS / f"{module}.py").exists() else f"{module}_"

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        from keepbook.stack.home import Home

        Home.current().enter()
        module = importlib.import_module(f"keepbook.commands.{self._module(cmd_name)}")
        command: click.Command = module.command
        command.help = command.help or module.__doc__
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        def summary(name: str) -> str:
            source = (COMMANDS / f"{self._module(name)}.py").read_text("utf-8")
            return (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]

        with formatter.section("Commands"):
            formatter.write_dl([(name, summary(name)) for name in self.list_commands(ctx)])

    def invoke(self, ctx: click.Context) -> Any:
        from keepbook.output import plain_errors

        with plain_errors():
            return super().invoke(ctx)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="keepbook")
def main() -> None:
    """Long-term memory for AI agents that serve customers."""
