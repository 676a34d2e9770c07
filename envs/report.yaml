# The versions are those of constraints.txt, so that results are the same as without conda.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - jinja2==3.1.6
      - joblib==1.6.0
      - markupsafe==3.0.4
      - matplotlib==3.11.2
      - netcdf4==1.7.6
      - numba==0.68.1
      - numpy==2.5.5
      - pandas==3.1.2
      - pint==0.26.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyproj==3.8.0
      - rasterio==1.5.2
      - scikit-learn==1.10.0
      - scipy==1.18.1
