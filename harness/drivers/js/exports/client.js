// The page half of a plugin of ours: it tells what the page's modules export to a plugin.

/** @typedef {((specifier: string) => object) & { async?: (specifier: string) => Promise<object> }} Require */

const ABSENT = /missed the module table|cannot resolve/

/** @type {any} */
const page = window

page.__ModuleLoader__.load({
  id: 'dsh-e2e-exports',
  /** @param {Require} require */
  factory(require) {
    /** @param {string[]} modules */
    page.exportsOf = async (modules) => {
      /** @type {Record<string, string[] | null>} */
      const exported = {}
      for (const specifier of modules) {
        try {
          exported[specifier] = Object.getOwnPropertyNames(await (require.async ?? require)(specifier))
        } catch (error) {
          if (ABSENT.test(String(error))) exported[specifier] = null
        }
      }
      return exported
    }
    return { apply() {} }
  },
})
