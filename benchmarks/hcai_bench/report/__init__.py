"""The report: one HTML file that works offline."""

from hcai_bench.report.page import render_report

__all__ = ["render_report"]
