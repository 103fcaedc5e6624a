"""The training loop and the span tagger, which know nothing of the task that uses them."""
