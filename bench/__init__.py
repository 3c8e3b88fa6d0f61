"""Benchmarks on real servers. Start them with bench/run."""
