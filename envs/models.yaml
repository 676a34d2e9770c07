# The versions are those of constraints.txt, so that results are the same as without conda.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - joblib==1.6.0
      - llvmlite==0.50.0
      - numba==0.68.1
      - numpy==2.5.5
      - pandas==3.1.2
      - pint==0.26.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyogrio==0.13.0
      - pyproj==3.8.0
      - python-calamine==0.12.0
      - scikit-learn==1.10.0
      - scipy==1.18.1
      - threadpoolctl==3.8.0
      - xarray==2026.12.0
      - xgboost==3.4.1; sys_platform == 'darwin'
      - xgboost-cpu==3.4.1; sys_platform != 'darwin'
