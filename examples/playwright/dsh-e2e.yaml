# yaml-language-server: $schema=../../harness/schemas/config.json
plugin: .
exercise:
  http:
    - url: https://api.weather.test/now?units=imperial
      body: {temperature: 54, sky: cloudy}
    - url: https://api.weather.test/now
      body: {temperature: 12, sky: cloudy}
