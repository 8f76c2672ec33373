"""Looks for protected styles in the images of the user's own prompts."""
