dsh-scenario: 1
title: Words of our messages that a stored `fails` matches
bug: {summary: none of this is so}
workspace: {plan.txt: buy milk}
steps:
  - new: standard
  - prompt: Where are we?
    replies: [{call: working_directory}, Here.]
  - {expect: {result: {tool: working_directory}, log: valid}, cell: [standard, called]}
  - {expect: {reply: There}, fails: "the reply is 'Here.', without 'There'"}
  - {expect: {preset: minimal}, fails: "preset is standard, expected minimal"}
  - {expect: {tools: {names: [fly]}}, fails: "missing: fly"}
  - {expect: {tools: {absent: [read]}}, fails: "must be absent: read"}
  - {expect: {request: {contains: gibberish}}, fails: lacks 'gibberish'}
  - {expect: {request: {lacks: Where are we}}, fails: holds 'Where are we'}
  - {expect: {result: {tool: working_directory, contains: gibberish}}, fails: expected it to hold 'gibberish'}
  - {expect: {workspace: {plan.txt: sell milk}}, fails: turn.workspace_file}
  - {rpc: absent/method, fails: absent/method failed with http-404}
  - {route: /dsh-e2e-absent, status: 418, fails: expected the status 418}
  - {prompt: Fail, replies: [{error: 400, text: refused}], fails: "turn 2 ended as error: refused"}
