"""Different models side by side, each with its own sampling and rosters."""
