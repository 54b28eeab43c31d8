window.__ModuleLoader__.load({
  id: 'dsh-greeter',
  factory(require) {
    const { createElement: h, useEffect, useState } = require('react')
    const ROUTE = '/greeter/settings'

    function SettingsPage() {
      const [settings, setSettings] = useState(null)
      const [status, setStatus] = useState('')
      useEffect(() => {
        fetch(ROUTE).then((response) => response.json()).then(setSettings, (error) => setStatus(error.message))
      }, [])

      async function save(event) {
        event.preventDefault()
        const request = { method: 'PUT', headers: { 'content-type': 'application/json' }, body: JSON.stringify(settings) }
        const response = await fetch(ROUTE, request).catch(() => null)
        setStatus(response?.ok ? 'Greeting saved' : 'Could not save')
      }

      const field = (label, key, type, property) => h('label', null, label, ' ', h('input', {
        type,
        [property]: settings[key],
        onChange: ({ target }) => setSettings({ ...settings, [key]: target[property] }),
      }))

      const style = { display: 'grid', gap: 12, justifyItems: 'start', color: 'var(--dsw-alias-label-primary)' }
      return h('form', { style, onSubmit: save },
        settings && field('Greeting', 'greeting', 'text', 'value'),
        settings && field('Shout', 'shout', 'checkbox', 'checked'),
        h('button', { disabled: !settings }, 'Save'),
        h('output', null, status))
    }

    return {
      inject: ['slots'],
      apply(ctx) {
        const section = { name: 'settings.section', id: 'greeter', order: 100, label: 'Greeter' }
        ctx.slots.inject(section.name, () => ctx.slots.register(section, SettingsPage))
      },
    }
  },
})
