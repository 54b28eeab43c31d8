growth.bounded:
  means: Nothing keeps growing while the same small turn or session is repeated.
  cause: Text, a listener, a timer or a record is added each time and never removed.
  fix: Register once, cap what you keep, and free it when its session ends.
  limit: The turn is repeated 5 times, and up to 112 times while something grows. Then it is repeated in new sessions.
    Growth fails only if it goes on between all the measurements. For each turn, it must be at least 5 characters of
    prompt, 6,000 characters of repeated text, 300 KB of memory or 0.6 handles.
