"""Failing checks: whose fault they are, and which lines they touch. No I/O."""
