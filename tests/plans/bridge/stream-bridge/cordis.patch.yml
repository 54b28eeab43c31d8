- insert:
    - id: stream-bridge
      name: dsh-stream-bridge
