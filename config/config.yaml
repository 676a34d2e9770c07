# Your study files, relative to the folder that you run snakemake in.
studies: []

# Each study's results go to a folder of its name under this one.
results: results

# Without a study, these recipes run: the first on real data, and the others on synthetic files. The
# sections here replace the recipes' own, so that the demo takes minutes. `--config recipes=NAME` runs
# one of them.
demo:
  us-sulfate: {}
  stream-nitrogen:
    models:
      rf: {trees: [50, 100], mtry: [6, 8], tune: oob}
      auto:
    validation:
      schemes: [station, spatial, random]
      folds: 3
      holdout: {period: [[2003, 2003], [2014, 2014]]}
  isoscape:
    models:
      rfsp: {trees: 40, min_stations: 15}
      rfsp_gnip: {type: rfsp, trees: 40, min_stations: 15, train_on: GNIP}
      rftg: {trees: 60}
      lasso_rf: {trees: 60}
    importance: {methods: [impurity], models: [rfsp_gnip, rftg]}
  air-nitrate:
    models:
      stack: {select: true, members: {rf: {trees: 40}, gbdt: {trees: [40, 80], depth: 3}, xgboost: {trees: [40, 80], depth: 4}}}
    validation:
      schemes: [station, random]
      folds: 3
      by: [Site type]
      holdout:
        observations: {path: data/literature.csv, columns: {station: site, year: year, value: nitrate}, unit: ug/m3 as N}
  groundwater:
    models:
      tree_ensemble: {candidates: 2, trees: 60, select: true}
      random_forest: {type: tree_ensemble, families: random_forest, candidates: 2, trees: 60}
      extra_trees: {type: tree_ensemble, families: extra_trees, candidates: 2, trees: 60}
  river-loads:
    models: [auto, eann_cca, loadest, wrtds, wrtds_k]
    validation: {schemes: [thinning, random], folds: [3, 5], thinnings: 3}
