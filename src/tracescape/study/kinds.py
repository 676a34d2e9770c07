"""The kinds of study."""

from tracescape.study.loads import LoadStudy
from tracescape.study.origin import OriginStudy
from tracescape.study.study import Study

AnyStudy = Study | LoadStudy | OriginStudy
KINDS: dict[str, type[AnyStudy]] = {"map": Study, "loads": LoadStudy, "origin": OriginStudy}
