"""The stage of a run that each rule belongs to, in the words that users see."""

_RULES = {
    "downloading": "download",
    "making synthetic data": "generate_demo",
    "reading the observations": "read_source merge_observations read_river list_rivers",
    "preparing the grid and the predictors": "build_grid build_network outline_regions "
    "build_predictor_space resample_predictor total_weights derive_predictor accumulate_predictor "
    "interpolate_water_depth match_predictors check_inputs",
    "fitting the models": "fit_model measure_errors describe_model explain_model rank_predictors",
    "validating on held-out data": "draw_folds read_outside resample_product validate_model "
    "score_models validate_loads score_loads",
    "mapping": "predict_block map_year measure_dissimilarity assemble_map draw_block draw_maps "
    "change_predictors map_scenario rate_drastic classify_maps",
    "summarising": "summarise_map summarise_regions summarise_scenario summarise_groups "
    "write_places",
    "finding trends": "map_trends",
    "choosing the next stations": "rank_next_stations",
    "estimating loads": "estimate_loads describe_method collect_loads",
    "tracing the samples": "average_isoscape calibrate_origin assign_origin",
    "writing the report": "write_report write_load_report write_origin_report",
}
_STAGES = {rule: stage for stage, rules in _RULES.items() for rule in rules.split()}


def stage_of(rule: str) -> str:
    """Some rules' names end in their study's. A rule that is not listed is a stage by itself."""
    listed = (stage for known, stage in _STAGES.items() if rule.startswith(known))
    return next(listed, rule.replace("_", " "))
