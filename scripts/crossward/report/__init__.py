"""Views of the estimates: tables, charts and pages. Nothing here computes a statistic."""
