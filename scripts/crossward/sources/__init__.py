"""Readers that turn a site's files into the stored tables."""
