"""End-to-end verification of DSH plugins, presets and ACP engines."""
