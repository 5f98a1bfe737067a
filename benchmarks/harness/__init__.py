"""What the benchmarks share: data sets, processes, a server, scores and reports."""
