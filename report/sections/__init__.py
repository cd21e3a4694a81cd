"""One module for each section of the report, with `summarise` and `detail`."""
