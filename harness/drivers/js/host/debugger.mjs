// Opens Node's inspector in the host alone. NODE_OPTIONS would open one in every program that the host starts.
import inspector from 'node:inspector'

export function apply() {
  if (!inspector.url()) inspector.open(0, '127.0.0.1')
}
