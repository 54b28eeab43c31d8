window.__ModuleLoader__.load({
  id: 'dsh-weather',
  factory(require) {
    const { createElement: h, useState } = require('react')

    function WeatherPage() {
      const [city, setCity] = useState('')
      const [units, setUnits] = useState('metric')
      const [report, setReport] = useState('')

      async function lookUp(event) {
        event.preventDefault()
        try {
          const response = await fetch(`https://api.weather.test/now?${new URLSearchParams({ city, units })}`)
          if (!response.ok) throw new Error(`it answered ${response.status}`)
          const { temperature, sky } = await response.json()
          setReport(`${city}: ${temperature} ${units === 'metric' ? '°C' : '°F'}, ${sky}`)
        } catch (error) {
          setReport(`The weather service failed: ${error.message}`)
        }
      }

      const style = { display: 'grid', gap: 12, justifyItems: 'start', color: 'var(--dsw-alias-label-primary)' }
      return h('form', { style, onSubmit: lookUp },
        h('label', null, 'City ', h('input', { value: city, onChange: ({ target }) => setCity(target.value) })),
        h('label', null, 'Units ', h('select', { value: units, onChange: ({ target }) => setUnits(target.value) },
          h('option', { value: 'metric' }, 'Celsius'),
          h('option', { value: 'imperial' }, 'Fahrenheit'))),
        h('button', { disabled: !city }, 'Look up'),
        h('output', null, report))
    }

    return {
      inject: ['slots'],
      apply(ctx) {
        const section = { name: 'settings.section', id: 'weather', order: 100, label: 'Weather' }
        ctx.slots.inject(section.name, () => ctx.slots.register(section, WeatherPage))
      },
    }
  },
})
