"""Compares a run with a baseline, or with absolute limits."""
