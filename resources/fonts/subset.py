"""Write TracescapeSans.ttf beside this file, from the DejaVu Sans that matplotlib ships."""

from pathlib import Path

import matplotlib
from fontTools import subset

CHARACTERS = "20-7e,a0-17f,391-3c9,2013,2014,2018-201e,2030,2070-2089,2212,2264,2265"
FAMILY = "Tracescape Sans"
NAMES = {1: FAMILY, 2: "Regular", 3: FAMILY, 4: FAMILY, 6: "TracescapeSans"}  # by OpenType's ID

options = subset.Options(hinting=False, legacy_kern=True, notdef_outline=True)
options.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "FFTM"]
font = subset.load_font(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), options)
subsetter = subset.Subsetter(options)
subsetter.populate(unicodes=subset.parse_unicodes(CHARACTERS))
subsetter.subset(font)
for record in font["name"].names:
    record.string = NAMES.get(record.nameID, record.string)
font.save(Path(__file__).with_name("TracescapeSans.ttf"))
