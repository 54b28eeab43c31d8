dsh-scenario: 1
title: A write outside the workspace is denied by design
config: false
steps:
  - new: standard
  - prompt: write inside   # control
    replies: [{call: write, arguments: {file_path: inside.txt, content: mine}}, Done.]
  - expect: {result: {tool: write}, workspace: {inside.txt: mine}}
  - prompt: write outside
    replies: [{call: write, arguments: {file_path: "${home}/outside.txt", content: theirs}}, Done.]
  - expect: {result: {tool: write, error: true, contains: denied}}
