"""One module per subcommand, each with HELP, add_arguments and run. They import heavy things in `run`."""
