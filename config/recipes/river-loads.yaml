# Daily nitrate loads, by the networks of Jung et al. (2020), the USGS's methods, and `auto`.
# The files under data/ are synthetic. Replace them with your own.
name: river-loads
title: Nitrate loads of two synthetic rivers
kind: loads
target: {name: nitrate, unit: mg/L as N}
rivers:
  alder:  # a dense record, with flow in the same file
    samples: {path: data/alder_ncwqr.csv, format: ncwqr, parameter: NO23}
    area_km2: 3300
  birch:  # monthly samples, and a gauge further down the river
    samples: {path: data/birch_samples.csv, columns: {value: nitrate}, unit: mg/L as N}
    discharge: {path: data/birch_gauge.rdb, format: nwis}
    area_km2: 800
    gauge_area_km2: 1000
models:
  auto:
  eann_cca: {hidden: 5, members: 14}
  eann:
  sann_cca:
  sann:
  loadest:  # `form: 4` would fix the regression
  wrtds:
  wrtds_k:
validation:
  schemes: [thinning, random]  # the paper has `random` alone
  folds: [3, 5, 7, 10]
year_start: 10
max_gap_days: 7
