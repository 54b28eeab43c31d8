# The host builds that we have run, by wheel version. A repair changes no installed file.
0.2.1rc2:
  repairs:
    - name: directory-picker
      reason: the wheel's page cannot load, because row workspace-controller fails to import a package that it holds
      preload: directory-picker.cjs
  dead_rows: [office-to-pdf]
