"""Has engines read pages, in worker processes, and stores what they read."""
