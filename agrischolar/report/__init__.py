"""A backtest as a page, figures and tables that people can read."""
