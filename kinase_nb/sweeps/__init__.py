"""Run any model over a grid of parameters and seeds; docs/sweeps.md is the manual."""
