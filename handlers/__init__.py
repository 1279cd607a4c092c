"""One thin module per kind of event. A handler records facts and names the threads to look at; it writes nothing."""

from bot.flows.deliveries.router import Router
from handlers import checks, comments, issues, pulls, repositories

router = Router(module.router for module in (checks, comments, issues, pulls, repositories))
