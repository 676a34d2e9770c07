channels:
  - conda-forge
dependencies:
  - python=3.12
  - joblib=1.6
  - llvmlite=0.50
  - numba=0.68
  - numpy=2.5
  - pandas=3.0
  - pyarrow=25.0
  - pydantic=2.14
  - scikit-learn=1.9
  - scipy=1.18
