reload.lets_go:
  means: Nothing of the plugin lives on once it is switched off.
  cause: A timer, server, listener or process was started outside an effect.
  fix: Start each inside `ctx.effect`, or a component's `useEffect`, and return the function that ends it.
reload.comes_back:
  means: Switched off and on in a running host, the plugin has all that it had.
  cause: A flag in the module, or on the page's `window`, says that it has started, or a port is still held.
  fix: Keep state inside `apply`.
