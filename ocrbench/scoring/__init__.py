"""Turns stored readings into scores."""
