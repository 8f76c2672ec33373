"""Finds what brings a leak, by rewording its prompts and asking the run's own judge again."""
