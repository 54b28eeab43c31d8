// node locate.mjs QUESTION ANSWER: for each place in an installed plugin's files, the line that its author wrote.
import { readFileSync, writeFileSync } from 'node:fs'
import { toJson } from './host/observer/journal.mjs'
import { locate } from './host/observer/source.mjs'

const [question = '', answer = ''] = process.argv.slice(2)
writeFileSync(answer, toJson(JSON.parse(readFileSync(question, 'utf8')).map(locate)))
