channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - numpy=2.4
  - pydantic=2.14
  - joblib=1.6
  - pandas=3.1
  - pyarrow=27
  - pyproj=3.7
  - python-calamine=0.12
