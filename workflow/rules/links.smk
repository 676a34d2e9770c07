# Inputs that depend on what a study asks for.


def readings(w):
    count = len(RUN.studies[w.study].observations)
    return [f"{w.study}/work/sources/{number}.joblib" for number in range(count)]


def layer(w, name):
    return f"{w.study}/work/layers/base/{name}.joblib" if name else []


def layers(w):
    return [layer(w, name) for name in RUN.studies[w.study].features]


def weights(w):
    study = RUN.studies[w.study]
    return f"{w.study}/work/weights.joblib" if study.period_weights else layer(w, study.weights)


def drastic_layers(w):
    return [layer(w, name) for name in RUN.studies[w.study].drastic.factors.values()]


def derived_from(w):
    predictor = RUN.studies[w.study].predictors[w.name]
    if predictor.derive == "upstream_area":
        return f"{w.study}/work/upstream_area.joblib"
    return layer(w, predictor.source)


def products(w):
    names = RUN.studies[w.study].validation.products
    return [f"{w.study}/work/products/{name}.joblib" for name in names]


def fold_inputs(w):
    folder, holdout = f"{w.study}/work", w.scheme == "holdout"
    outside = holdout and RUN.studies[w.study].outside
    return {
        "samples": f"{folder}/{'all_' if holdout and not outside else ''}samples.joblib",
        "stations": f"{folder}/stations.parquet" if holdout else [],
        "outside": f"{folder}/outside.joblib" if outside else [],
        "drawn": (
            f"{folder}/folds/{w.scheme}.joblib" if w.scheme in ("spatial", "basin", "given") else []
        ),
    }


def fold_predictions(w):
    study = RUN.studies[w.study]
    return [
        f"{w.study}/work/validation/{model}/{scheme}-{repeat}.parquet"
        for model in study.models
        for scheme, repeat in study.validation.draws()
    ]


def first_pooled_fit(w):
    study = RUN.studies[w.study]
    model = study.first_model
    return [] if study.is_per_period(model) else f"{w.study}/work/models/{model}.joblib"


def out_of_bag_fit(w):
    needed = "oob" in RUN.studies[w.study].further_importance[w.model]
    return f"{w.study}/work/models/{w.model}.joblib" if needed else []


def fallback(w):
    needed = plan_of(w.study).may_fall_back(w.year, RUN.studies[w.study].models[w.model])
    return f"{w.study}/work/models/{w.model}.joblib" if needed else []


def year_files(w, model, suffix):
    years = plan_of(w.study).years if RUN.studies[w.study].is_per_period(model) else []
    return [f"{w.study}/work/years/base/{model}/{year}.{suffix}" for year in years]


def year_details(w):
    return year_files(w, w.model, "json")


def pooled_file(w, suffix):
    study, plan = RUN.studies[w.study], plan_of(w.study)
    falls_back = any(plan.may_fall_back(year, study.models[w.model]) for year in plan.years)
    needed = falls_back or not study.is_per_period(w.model)
    return f"{w.study}/work/models/{w.model}.{suffix}" if needed else []


def changed_layers(w):
    return [] if w.scenario == "base" else f"{w.study}/work/layers/{w.scenario}/changed.joblib"


def by_cells(w, folder):
    ranges = plan_of(w.study).cell_ranges(
        len(RUN.studies[w.study].time or [0]), RUN.values_per_block
    )
    return [f"{w.study}/work/{folder}/{cells}.joblib" for cells in ranges]


def dissimilarity(w):
    return by_cells(w, f"dissimilarity/{w.get('scenario','base')}")


def blocks(w):
    model = w.get("model", RUN.studies[w.study].first_model)
    return year_files(w, model, "joblib") or by_cells(w, f"blocks/base/{model}")


def blocks_of_cells(w):
    return year_files(w, w.model, "joblib") or [
        f"{w.study}/work/blocks/base/{w.model}/{w.cells}.joblib"
    ]


def each_river(path):
    """An intermediate of every river, and of every method unless the rule is about one."""

    def find(w):
        study = RUN.studies[w.study]
        models = [w.model] if w.get("model") else study.models
        paths = (path.format(river=r, model=m) for r in study.rivers for m in models)
        return [f"{w.study}/work/{each}" for each in dict.fromkeys(paths)]

    return find
