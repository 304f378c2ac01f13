"""The agents that can be run: ours, and those of the modules in `KEEPBOOK_AGENT_MODULES`."""

import importlib
import re
from functools import cache

from domain.agents.declaring import Agent
from storage.discovery import modules_of
from storage.settings.agents import agent_settings

NAME = r"[A-Za-z0-9_-]{1,64}"  # What OpenAI-compatible endpoints accept as a tool's name.


def _checked(agent: Agent) -> Agent:
    for name in (agent.name, *(tool.name for tool in (*agent.briefing, *agent.tools))):
        if not re.fullmatch(NAME, name):
            raise ValueError(f"Agent {agent.name}: name {name!r} must be 1 to 64 letters, digits, `_` or `-`.")
    return agent


@cache
def agents() -> dict[str, Agent]:
    """By name. A firm's agent replaces one of ours that has the same."""
    own = [importlib.import_module(name) for name in agent_settings().agent_modules.replace(",", " ").split()]
    modules = [*modules_of("domain.agents.hosted"), *own]
    return {agent.name: _checked(agent) for module in modules for agent in module.AGENTS}
