from harness.report.index import as_page
from harness.system.paths import CHECK_INDEX

CHECK_INDEX.write_text(as_page(), encoding="utf-8", newline="\n")
print(CHECK_INDEX)
