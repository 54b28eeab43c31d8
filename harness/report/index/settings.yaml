settings.changed:
  means: The host takes, or refuses, a change of settings as expected.
  cause: The values do not fit the row's schema.
  fix: Correct the values or the schema.
settings.values:
  means: A row's settings have the expected values.
  cause: The row declares no settings, or a change was not stored.
  fix: Compare the difference in the message with the row's schema.
