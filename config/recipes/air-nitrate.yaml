# Particulate nitrate from NNDMN and satellite NO2, by the method of Li et al. (2021).
# The files under data/ are synthetic. Replace them, the period and the grid with your own.
name: air-nitrate
title: Particulate nitrate over a synthetic island
target: {name: nitrate, unit: ug/m3 as N}
# The maps begin before the observations do. The paper: 2005 to 2015, observed from 2010.
time: {start: 2011-01, end: 2015-12, step: month}
grid:
  resolution: 0.25
  bounds: [-40, 35, -20, 50]
  mask: {path: data/elevation.tif}
observations:
  # The real workbook's column names are unconfirmed. `columns` and `sheet` override the preset's.
  - {path: data/nndmn.xlsx, format: nndmn, parameter: pNO3}
predictors:
  no2:
    path: data/no2_*.nc  # daily
    variable: no2
    screen:
      cloud_fraction: [null, 0.5]
      solar_zenith_angle: [null, 85]
      reflectivity: [null, 0.3]
      row_anomaly: [0, 0]
    # `fill: none` would leave the months without a clear day open.
  temperature:
    path: data/weather.nc
    variable: t2m
    ground: {path: data/weather_stations.csv, columns: {value: temperature}, unit: degC}
  precipitation: {path: data/weather.nc, variable: tp, aggregate: sum}
  boundary_layer: {path: data/weather.nc, variable: blh}
  wind: {path: data/weather.nc, variable: wind}
  elevation: {path: data/elevation.tif}
  population: {path: data/population.nc}  # five-yearly
  forest: {path: data/land_cover.tif, classes: [1]}
  grassland: {path: data/land_cover.tif, classes: [2]}
  cropland: {path: data/land_cover.tif, classes: [3]}
  urban: {path: data/land_cover.tif, classes: [4]}
  month: {derive: month}
  year: {derive: year}
models:
  stack: {select: true}  # rf, gbdt and xgboost, each tuned, after backward selection
  rf: {mtry: [2, 4, 6]}
  gbdt:
  xgboost:
  auto:  # our default, beside the paper's models
validation:
  schemes: [station, cluster, random]  # the paper leads with `random`
  folds: 5  # the paper: 10
  by: [Site type]
  holdout:
    observations:  # annual means from other studies
      path: data/literature.csv
      columns: {station: site, year: year, value: nitrate}
      unit: ug/m3 as N
regions: {path: data/regions.geojson, name: name}
summaries:
  seasons: {winter: [12, 1, 2], spring: [3, 4, 5], summer: [6, 7, 8], autumn: [9, 10, 11]}
  ratio: [winter, summer]
# The paper tests annual means, which needs a longer record. Two years are compared, not tested.
trend: {periods: [[2011, 2015], [2011, 2014], [2014, 2015]]}
