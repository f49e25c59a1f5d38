"""`report.html`: the accounts, where they differ and their evidence, as one file that works offline."""

from rashomon.write.report.page import notebook_html, render

__all__ = ["notebook_html", "render"]
