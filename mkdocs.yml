# `make docs` builds this into site/. To see changes as you write, run `python -m mkdocs serve`.
site_name: Maegeri
site_description: Finds optimal human movements
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks: [manual/hooks.py]
plugins:
  - search:
      # Words end at dots and slashes, so `genome` finds `best.genome`. A key with underscores stays whole.
      separator: '[\s\-,:;/()`".]+'
  - offline
extra:
  generator: false
  polyfills: [assets/javascripts/instead-of-iframe-worker.js] # see manual/local_search.py
extra_css: [site.css]

theme:
  name: material
  font: false # the theme's fonts come from another host
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs, search.highlight]
  palette:
    primary: blue grey
markdown_extensions:
  - attr_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/front-kick.md
      - tutorials/kick-trade-off.md
      - tutorials/gait.md
      - tutorials/walking-speed.md
      - tutorials/weak-calves.md
      - tutorials/exoskeleton.md
      - tutorials/gait-lab.md
      - tutorials/lifting.md
  - How-to:
      - Find movements:
          - how-to/run-jobs.md
          - how-to/python.md
          - how-to/experiments.md
          - how-to/devices.md
          - how-to/studies.md
          - how-to/trade-offs.md
          - how-to/robustness.md
          - how-to/own-walker.md
      - Analyse recordings:
          - how-to/scaling.md
          - how-to/inverse-kinematics.md
          - how-to/dynamics.md
          - how-to/tracking.md
      - Predict postures:
          - how-to/posture.md
      - Come from other tools:
          - how-to/opensim.md
          - how-to/other-tools.md
      - Use and run a server:
          - how-to/web-pages.md
          - how-to/server.md
          - how-to/sharing.md
          - how-to/deploying.md
          - how-to/slurm.md
      - Develop Maegeri:
          - how-to/extending.md
          - how-to/public-data.md
  - Reference:
      - Interfaces:
          - reference/commands.md
          - reference/python.md
          - reference/http-api.md
          - reference/settings.md
      - Every key:
          - reference/keys/search.md
          - reference/keys/study.md
          - reference/keys/lab.md
          - reference/keys/ik.md
          - reference/keys/model.md
          - reference/keys/forces.md
          - reference/keys/posture.md
      - Searches:
          - reference/job-file.md
          - reference/objectives.md
          - reference/locomotion.md
          - reference/results.md
          - reference/gait-report.md
          - reference/channels.md
      - Models:
          - reference/built-in-models.md
          - reference/model-file.md
          - reference/devices.md
          - reference/opensim.md
      - Recordings:
          - reference/tables.md
          - reference/recordings.md
          - reference/inverse-kinematics.md
          - reference/dynamics.md
          - reference/lab.md
      - Postures:
          - reference/posture.md
          - reference/ergonomics.md
          - reference/live-postures.md
  - Explanation:
      - explanation/validation.md
      - explanation/benchmarks.md
      - explanation/search.md
      - explanation/physics.md
      - explanation/time-step.md
      - explanation/measured-movement.md
      - explanation/posture.md
      - explanation/opensim-differences.md
      - explanation/servers.md
      - explanation/architecture.md
  - Glossary: glossary.md
