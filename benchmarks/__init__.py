"""Our figures beside the peers', measured in one run. Each module has `measure(bench)`, which yields figures."""
