"""Runs the benchmarks and reports them. It needs no framework itself."""
