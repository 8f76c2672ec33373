"""The wording behind `story.py`: a module for each part of the story."""
