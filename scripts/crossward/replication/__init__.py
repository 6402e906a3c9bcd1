"""The published studies' figures and claims, beside this run."""
