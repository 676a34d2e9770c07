# The versions are those of constraints.txt, so that results are the same as without conda.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - joblib==1.6.0
      - numpy==2.5.5
      - pandas==3.1.2
      - pint==0.26.2
      - pooch==1.9.0
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyogrio==0.13.0
      - pyproj==3.8.0
      - python-calamine==0.12.0
      - requests==2.34.2
      - scipy==1.18.1
