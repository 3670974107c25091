"""From datasets to an endless stream of training crops."""
