"""The part of `check` that is planned from what the running plugin turns out to contribute."""
