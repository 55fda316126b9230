"""Words that shape a question and say nothing of its subject. In other languages, rarity alone decides."""

_ENGLISH = """
a about above after again against all also am an and any anything are aren as at be because been before being
below between both but by can could couldn d did didn do does doesn doing don down during each else few for
from further had hadn has hasn have haven having he her here hers herself him himself his how i if in into is
isn it its itself just ll m may me might more most must my myself no nor not now of off on once only or other
our ours out over own re s same shall she should shouldn so some something such t than that the their theirs
them themselves then there these they this those through to too under until up us ve very was wasn we were
weren what when where whether which while who whom whose why will with would wouldn you your yours yourself
"""
_ASKING = "please tell explain describe thanks thank hello hi ok okay yes know mean meant many much"
_CHINESE = "的 了 是 吗 呢 吧 啊 什 么 哪 谁 我 你"

STOPWORDS = frozenset(f"{_ENGLISH} {_ASKING} {_CHINESE}".split())
