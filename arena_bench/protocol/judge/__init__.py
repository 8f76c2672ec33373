"""The judge and its two witnesses: whose style is this image in?"""
