"""Keeps keys and tokens out of every message and file."""

# Anything shorter is a placeholder such as "none", which a local server accepts.
_SHORTEST_SECRET = 8
_LONGEST_QUOTE = 300


def without_key(text: str, key: str) -> str:
    return text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text


def quoted_error(said: str, key: str) -> str:
    """Servers echo a wrong key, whole or with its middle starred out."""
    words = ("[key]" if "***" in word else word for word in without_key(said, key).split())
    return " ".join(words)[:_LONGEST_QUOTE].rstrip(".")
