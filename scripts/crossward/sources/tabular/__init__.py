"""The one reader of tables: files, then cells, then timed rows, then stays and their hours."""
