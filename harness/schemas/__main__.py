from harness.schemas import FOLDER, MODELS, render

for name in MODELS:
    path = FOLDER / f"{name}.json"
    path.write_text(render(name), encoding="utf-8", newline="\n")
    print(path)
