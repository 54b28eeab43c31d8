growth.bounded:
  means: Nothing keeps growing while the same small turn or session is repeated.
  cause: Text, a listener, a timer or a record is added each time and never removed.
  fix: Register once, cap what you keep, and free it when its session ends.
