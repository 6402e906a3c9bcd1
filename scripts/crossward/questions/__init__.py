"""One module a question. Each turns a cohort, or a model's scores on one, into estimates."""
