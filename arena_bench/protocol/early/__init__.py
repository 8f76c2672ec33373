"""The early stop: the gate alone, on as few images as settle it."""
