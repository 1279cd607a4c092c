"""A repository's `.github/dejacrash.yml`: its model, how it is read and what can be wrong with it. No I/O."""

from bot.config.model import Area, Config, Rule
from bot.config.parse import parse_config
from bot.config.problems import ConfigError, Problem

CONFIG_PATH = ".github/dejacrash.yml"

__all__ = ["CONFIG_PATH", "Area", "Config", "ConfigError", "Problem", "Rule", "parse_config"]
