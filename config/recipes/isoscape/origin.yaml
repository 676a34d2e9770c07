# Where birds grew their feathers, by the isoscape of the study beside this file.
# The files under data/ are synthetic. docs/howto-origin.md explains each key.
name: isoscape-origin
kind: origin
title: Where the birds of a synthetic island grew their feathers
isoscapes:
  d18O: {study: study.yaml, season: growing_season}
known: data/feathers_known.csv
unknown: data/feathers_unknown.csv
regions: {path: data/provinces.geojson, name: name}
