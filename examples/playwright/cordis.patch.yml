- insert:
    - id: weather
      name: dsh-weather
