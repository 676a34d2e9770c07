"""The Water Quality Portal. Its codes mean what the domain lists of EPA's WQX say."""

import re
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING

from tracescape.io.formats import Format
from tracescape.io.tables.headers import Dialect, simplified

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from pandas import Series

    from tracescape.io.tables.reading import Table

# Measure qualifiers. UJ is not in the list, but laboratories use it.
_BELOW_LIMIT = {
    *("U", "UJ", "DL", "IDL", "K", "KK", "LT", "CUG", "RNON", "<2B"),  # not detected
    *("BQL", "BRL", "LTGTE", "2-5B", "D>T"),  # not quantified
}
_ABOVE_LIMIT = {"E", "EE", "GT", "LL"}
_UNUSABLE = {
    "the result is rejected": {"R", "NLBL", "NLRO", "EC"},
    "its owner doubts the result": {"SUS", "OUT"},
    "the sample is contaminated": {"KCF", "KCX", "SCA", "SCF", "SCP", "SCX"},
    "the analysis gave no result": {
        *("A", "CAN", "CBC", "EER", "EFAI", "JCW", "LAC", "LBF", "NAI", "NRP", "NRR", "NSQ", "PNQ")
    },
}
# Activity types. Five that are quality control do not say so in their names.
_QUALITY_CONTROL = (
    r"(?i)quality.control|\bQC\b|blank|spike|(?:negative|positive) control|depletion replicate"
    r"|resample"
)
# Datums that lie up to hundreds of metres from WGS84.
_OLD_DATUMS = {
    "NAD27": "EPSG:4267",
    "OLDHI": "EPSG:4135",
    "PR": "EPSG:4139",
    "GUAM": "EPSG:4675",
    "AMSMA": "EPSG:4169",
    "WGS72": "EPSG:4322",
}
_DATUM_OF_LATITUDE = {
    "latitudemeasure": "datum",
    "locationlatitude": "datum",
    "locationlatitudestandardized": "standardized_datum",
}


def _has_code(table: Table, codes: Set[str]) -> NDArray:
    """Whether one of a row's measure qualifiers is among the codes."""

    def has_one(text: str) -> bool:
        return not codes.isdisjoint(re.split(r"[;,|\s]+", text.upper()))

    return table.each("flag", lambda texts: texts.map(has_one).astype(bool))


def _unusable(table: Table) -> Iterator[tuple[NDArray, str, str]]:
    is_control = table.each("activity", lambda texts: texts.str.contains(_QUALITY_CONTROL))
    yield is_control, 'a quality-control sample: "{}"', "activity"
    for meaning, codes in _UNUSABLE.items():
        yield _has_code(table, codes), f'{meaning}: "{{}}"', "flag"


def _old_datums(table: Table) -> Series:
    import pandas as pd

    role = _DATUM_OF_LATITUDE.get(simplified(table.names["lat"]), "")
    names = pd.Series(table.text(role), dtype="str").str.upper().str.replace(" ", "")
    return names.map(_OLD_DATUMS).dropna()


# Each column under its WQX 2.2 name, then its WQX 3.0 name.
FORMAT = Format(
    samples={
        "time": ["ActivityStartDate"],
        "sample": ["ActivityIdentifier", "Activity_ActivityIdentifier"],
        "activity": ["ActivityTypeCode"],
        "medium": ["ActivityMediaName", "Activity_Media"],
        "parameter": ["CharacteristicName", "Result_Characteristic"],
        "fraction": ["ResultSampleFractionText", "Result_SampleFraction"],
        "basis": ["MethodSpecificationName", "MethodSpeciationName", "Result_MethodSpeciation"],
        "qualifier": ["ResultDetectionConditionText", "Result_ResultDetectionCondition"],
        "flag": ["MeasureQualifierCode", "Result_MeasureQualifierCode"],
        "value": ["ResultMeasureValue", "Result_Measure"],
        "unit": ["ResultMeasure/MeasureUnitCode", "Result_MeasureUnit"],
        "quality": ["ResultStatusIdentifier", "Result_MeasureStatusIdentifier"],
        "detection_limit": [
            "DetectionQuantitationLimitMeasure/MeasureValue",
            "DetectionLimit_MeasureA",
        ],
        "limit_unit": [
            "DetectionQuantitationLimitMeasure/MeasureUnitCode",
            "DetectionLimit_MeasureUnitA",
        ],
        "limit_type": ["DetectionQuantitationLimitTypeName", "DetectionLimit_TypeA"],
        "second_limit": ["DetectionLimit_MeasureB"],
        "second_limit_unit": ["DetectionLimit_MeasureUnitB"],
        "second_limit_type": ["DetectionLimit_TypeB"],
    },
    stations={
        "station": ["MonitoringLocationIdentifier", "Location_Identifier"],
        "lat": ["LatitudeMeasure", "Location_LatitudeStandardized", "Location_Latitude"],
        "lon": ["LongitudeMeasure", "Location_LongitudeStandardized", "Location_Longitude"],
        "datum": [
            "HorizontalCoordinateReferenceSystemDatumName",
            "Location_HorzCoordReferenceSystemDatum",
        ],
        "standardized_datum": ["Location_HorzCoordStandardizedDatum"],
        "water": ["MonitoringLocationTypeName", "Location_Type"],
        "elevation": ["VerticalMeasure/MeasureValue", "Location_VerticalMeasure"],
        "elevation_unit": ["VerticalMeasure/MeasureUnitCode", "Location_VerticalMeasureUnit"],
        "depth": ["WellDepthMeasure/MeasureValue", "Well_WellDepthMeasure"],
        "depth_unit": ["WellDepthMeasure/MeasureUnitCode", "Well_WellDepthMeasureUnit"],
        "drainage_area": ["DrainageAreaMeasure/MeasureValue", "Location_DrainageAreaMeasure"],
        "drainage_area_unit": [
            "DrainageAreaMeasure/MeasureUnitCode",
            "Location_DrainageAreaMeasureUnit",
        ],
    },
    required=("station", "time", "parameter", "value", "unit"),
    # The samples of the USGS's Water Data API are in WQX 3.0.
    signatures=[("Result_Characteristic", "Result_Measure")],
    mistaken_for=("waterdata", "nwis"),
    dialect=Dialect(incomplete_mark="ERROR: INCOMPLETE DATA"),
    station_file=r"stations?\.(csv|tsv|xlsx|zip)",
    unusable=_unusable,
    is_below_limit=lambda table: _has_code(table, _BELOW_LIMIT),
    is_above_limit=lambda table: _has_code(table, _ABOVE_LIMIT),
    datums=_old_datums,
)
