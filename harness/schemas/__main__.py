import json

from harness.schemas import FOLDER, MODELS, reference, render
from harness.system.paths import KEY_REFERENCE

schemas = {name: render(name) for name in MODELS}
files = {FOLDER / f"{name}.json": text for name, text in schemas.items()}
files[KEY_REFERENCE] = reference.as_page(json.loads(schemas["config"]), json.loads(schemas["scenario"]))
for path, text in files.items():
    path.write_text(text, encoding="utf-8", newline="\n")
    print(path)
