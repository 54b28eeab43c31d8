routing.engine:
  means: The engine gets the prompt and answers it, the host's own model gets no turn, and the session shows the answer.
    The check also fails if the preset is missing, the turn never ends or the host crashes.
  cause: The bridge chooses the engine before the picker has switched the preset. Or it catches an error and falls back
    to the host's own model.
  fix: Choose the engine when the prompt comes, and let errors show. The message names the first broken link.
routing.native:
  means: In a `standard` session the native model answers, and no engine sees the prompt.
  cause: A default engine takes every session, or one that was switched back.
  fix: Route by the session's current preset.
routing.switch:
  means: A blank session that is switched to a second engine is answered by it.
  cause: The first engine stays bound to the session.
  fix: Bind it at the first prompt. Without a second engine, put `second-engine` in `bridge.without`.
