"""Boundaries and rasters. Their libraries are the extra `geo`, and are imported on use."""
