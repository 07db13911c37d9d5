"""Fitting a cultivar to observed flowering, maturity and yield."""
