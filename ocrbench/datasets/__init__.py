"""From the DATASET argument to the documents of a run."""
