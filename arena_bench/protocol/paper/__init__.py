"""The rules of the Art Arena paper, and nothing of ours."""
