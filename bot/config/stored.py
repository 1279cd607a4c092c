"""The config that is in force for a stored repository."""

from __future__ import annotations

import logging
import threading

from cachetools import LRUCache, cached

from bot.config import Config, ConfigError, parse_config
from bot.model.stored import Repository

log = logging.getLogger(__name__)


@cached(LRUCache(2000), key=lambda repository: repository.config, lock=threading.Lock())
def config_of(repository: Repository) -> Config:
    try:
        return parse_config(repository.config or "")
    except ConfigError as error:
        log.error("the stored config no longer reads, so nothing is written", extra={"cause": str(error)})
        return Config(dry_run=True)
