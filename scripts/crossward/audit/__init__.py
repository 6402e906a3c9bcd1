"""One module a question. Each turns scores into estimates."""
