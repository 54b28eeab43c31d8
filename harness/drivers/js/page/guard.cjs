// harness/drivers/ui/traffic.py stops the page's requests to other sites, but is not shown WebSockets.

function stopSockets() {
  globalThis.WebSocket = class extends WebSocket {
    /** @param {string | URL} url @param {string | string[]} [protocols] */
    constructor(url, protocols) {
      const { host } = new URL(url, location.href)
      // The request is stopped and reported, and the socket fails as one that was refused.
      if (host !== location.host) fetch(`http://${host}/`).catch(() => {})
      super(host === location.host ? url : '/dsh-e2e/stopped', protocols)
    }
  }
}

module.exports = { stopSockets }
