reload.lets_go:
  means: Nothing of the plugin keeps running once it is switched off. That covers its timers, listeners, routes,
    watchers, servers and processes.
  cause: A timer, server, listener or process was started outside an effect.
  fix: Start each inside `ctx.effect`, or a component's `useEffect`, and return the function that ends it.
  limit: 'Two things may stay: what a module creates only once, when it is imported, and what belongs to an agent and
    ends with it. In an open page, the check counts intervals, and listeners and observers on the window, the document
    or the body. It leaves out those of bundled libraries, and of minified code with no source map.'
reload.comes_back:
  means: After the plugin is switched off and on in a running host, it has all that it had before.
  cause: A flag in the module, or on the page's `window`, says that it has started, or a port is still held.
  fix: Keep state inside `apply`.
