"""One offline HTML page about a dataset or a run."""
