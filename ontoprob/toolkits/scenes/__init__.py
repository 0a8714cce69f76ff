"""Scene graphs: found in images, merged into one graph of what goes with what, and read as degrees of possibility."""

from ontoprob.toolkits.scenes.detecting import detect
from ontoprob.toolkits.scenes.detector import Found
from ontoprob.toolkits.scenes.merged import build, related
from ontoprob.toolkits.scenes.plausibility import judge
from ontoprob.toolkits.scenes.possibility import Possibilities, possible

__all__ = ["Found", "Possibilities", "build", "detect", "judge", "possible", "related"]
