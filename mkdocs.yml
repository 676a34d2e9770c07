site_name: Tracescape
site_description: From measurements at scattered stations to validated maps and trends
use_directory_urls: false  # so that site/index.html also opens from a disk

theme:
  name: material
  font: false  # nothing is fetched from the web
  palette: {primary: teal, accent: teal}
  features: [navigation.sections, navigation.footer, content.code.copy]

extra_css: [site.css]

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - How to:
      - Map a table of points: howto-points.md
      - Add your own rasters: howto-rasters.md
      - Find trends: howto-trends.md
      - Estimate a river's loads: howto-loads.md
      - Find where samples came from: howto-origin.md
      - Choose where to sample next: howto-next-stations.md
      - Run on a cluster: howto-cluster.md
      - Work from Python: howto-python.md
  - Explanations:
      - Models and validation: models.md
      - How far to trust a map: trust.md
      - Trends: trends.md
      - River loads: loads.md
      - Vulnerability: vulnerability.md
      - The origin of a sample: origin.md
      - The next stations: next-stations.md
      - The papers' recipes: recipes.md
  - Reference:
      - The study file: study.md
      - Studies from a table: table.md
      - Observations: observations.md
      - Predictors: predictors.md
      - Time steps: time.md
      - Results: results.md
      - Running: running.md
      - Snakemake's configuration: config/README.md
      - Python:
          - Estimators and splitters: python.md
          - Observations and loads: python-reading.md
          - Grids: python-grids.md
          - API: api.md
      - Benchmarks: benchmarks.md
      - Architecture: architecture.md
      - Changelog: CHANGELOG.md

not_in_nav: |
  /project.md
  /resources/
exclude_docs: |
  /*.py
  __pycache__/

# `mkdocs build --strict` turns each of these warnings into a failure.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks: [docs/hooks.py]
watch: [src, README.md, CHANGELOG.md]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
            docstring_section_style: list
            inherited_members: true
            extensions: [docs/docstrings.py]
            filters: ["!^_", "!_block$", "!^samples_of$", "!^folds$"]  # the workflow's own methods
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences
