"""The benchmarks. docs/benchmarks.md describes them."""
