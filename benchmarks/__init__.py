"""Our figures beside the peers', measured in one run. Each module's `measure(bench)` yields some."""
