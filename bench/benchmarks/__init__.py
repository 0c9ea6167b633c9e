"""Measures vmcore-analyze beside the JDK's own tools, in one run on one machine."""
