"""From a webhook's delivery to its handler."""
