# SPDX-License-Identifier: MIT
"""Sphinx settings for "make docs"."""

project: str = "ethosu-pmu"
highlight_language: str = "none"
html_show_copyright: bool = False
