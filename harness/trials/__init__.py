"""The trials of `check`. Each is one line of questioning, and none imports another or counts on what another did."""
