"""Small documents in the formats that tools parse. Which of them a tool takes, only the code that they enter shows."""

import json
from typing import Any

MARKDOWN = """\
---
title: The lighthouse
tags: [paint, winter]
---
# The lighthouse

It needs **paint** before *winter*. See [the log](docs/sample.md) and ![the lamp](docs/sample.png).

## Work for 2031-05-17

- [ ] buy `paint`
  - TODO: ask the keeper
1. climb 31 steps

> Keep the lamp lit.

| name | height |
|---|--:|
| lighthouse | 31 |

```js
const height = 31
```
"""
HTML = """\
<!doctype html><html lang="en"><head><meta charset="utf-8"><title>The lighthouse</title>
<meta name="description" content="It needs paint"><style>p { margin: 0 }</style></head>
<body><nav><a href="/page">Home</a></nav><article><h1>The lighthouse</h1>
<p>It needs <b>paint</b> before <em>winter</em> &amp; storms &#8212; see <a href="/notes.md">the log</a>.</p>
<img src="/lamp.png" alt="The lamp"><ul><li>buy paint<ol><li>white</li></ol></li></ul>
<blockquote>Keep the lamp lit.</blockquote><pre><code class="language-js">const height = 31</code></pre>
<table><tr><th>name</th><th>height</th></tr><tr><td>lighthouse</td><td>31</td></tr></table>
</article></body></html>
"""
FEED = """\
<?xml version="1.0"?><rss version="2.0"><channel><title>The lighthouse</title>
<item><title>31 steps</title><link>/page</link><description>It needs paint.</description></item></channel></rss>
"""
CSV = 'name,height\nlighthouse,31\n"灯塔, old",12\n'
YAML = "name: lighthouse\nheight: 31\nlamps:\n  - white\n"
CODE = "import { lamp } from './lamp.js'\n\n// TODO: paint\nexport function lighthouse() {\n  return lamp(31)\n}\n"
PATCH = "--- a/notes.txt\n+++ b/notes.txt\n@@ -1,2 +1,2 @@\n The lighthouse\n-has 30 steps\n+has 31 steps\n"
RECORD = {"name": "lighthouse", "height": 31, "isLit": True, "lamps": [{"colour": "white"}]}
SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "pattern": "^l", "default": "lighthouse"},
        "height": {"anyOf": [{"$ref": "#/$defs/steps"}, {"enum": ["high"]}]},
    },
    "required": ["name"],
    "$defs": {"steps": {"type": "integer", "maximum": 31}},
}
# Whoever takes the format takes these. What a JSON document has to hold, we cannot know.
TEXTS = (MARKDOWN, HTML, CSV, r"^(light)house\s[a-z]{2,31}$", "2031-05-31T09:30:00Z", "31", CODE, PATCH, YAML, FEED)
DATA: tuple[Any, ...] = (RECORD, [RECORD], SCHEMA)


def edited(document: Any) -> Any:
    """Another version of it, for a tool that compares two."""
    return json.loads(json.dumps(document).replace("31", "30").replace("white", "red").replace("paint", "oil"))
