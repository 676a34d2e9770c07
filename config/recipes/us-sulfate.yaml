# Sulfate in fine particles over the contiguous United States, for each quarter of 17 years.
# The data are real, and show a known result: sulfate fell steeply in the east.
# The README.md beside the data has their credits.
name: us-sulfate
title: Sulfate in the air of the United States
target: {name: sulfate, unit: ug/m3, transform: log}
time: {start: 2002, end: 2018, step: quarter}
grid:
  resolution: 0.5  # degrees
  bounds: [-125, 24, -66, 50]  # west, south, east, north
  mask: {path: ../../resources/us-sulfate/states.json, layer: states, crs: EPSG:4326}
observations:
  - path: ../../resources/us-sulfate/sulfate.csv
    columns: {station: site_id, year: year, quarter: quarter, value: sulfate}
    unit: ug/m3
    stations:
      path: ../../resources/us-sulfate/sites.csv
      columns: {station: site_id, lat: latitude, lon: longitude}
predictors:
  # The file also holds depths of the sea, which would lower the cells on the coast.
  elevation: {path: ../../resources/us-sulfate/elevation.tif, clip: [0, null]}
regions: {path: ../../resources/us-sulfate/states.json, layer: states, crs: EPSG:4326, name: name}
summaries: {limits: [3]}  # also maps how often sulfate is above 3 ug/m3
