"""Chromium over CDP, and the page object: the only place with selectors."""
