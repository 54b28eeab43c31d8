/** The host ships no type declarations, so its contexts, fibers and services are untyped here. */
export type Host = any

/** `plugin` is the package's name. It is empty for one of the host's modules, which a plugin's `row` may still load. */
export interface Owner {
  plugin: string
  row: string
}

/** Something registered with the host. `describe` gives null unless the agent, if there is one, can use it now. */
export interface Registration extends Owner {
  kind: string
  name: string
  /** Its name as the user types it, and as reports give it. */
  label: string
  /** Whether somebody calls it and waits, who can be refused. The rest runs when the host sees fit. */
  isCalled: boolean
  runs: number
  describe: (agent: Host) => object | null
}

export interface Frame {
  text: string
  file: string
  line: number
  column: number
}
