"""Renders scores for people and for other programs."""
