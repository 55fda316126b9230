from itertools import pairwise

from wikichat.controller.tasks import Tasks
from wikichat.ui.navigator.gradual import AT_ONCE, Gradual


async def test_the_most_urgent_are_drawn_first_in_batches_and_only_once():
    tasks, made, batches = Tasks(), [], [0]
    gradual = Gradual(tasks, lambda key: made.append(key) or str(key), lambda: batches.append(len(made)))
    gradual.want(range(100))
    await tasks.settle()
    assert made == list(range(100))
    assert max(after - before for before, after in pairwise(batches)) == AT_ONCE

    gradual.want(range(90, 200))
    gradual.want([95, 300])
    await tasks.settle()
    assert gradual.drawn == {95: "95", 300: "300"}
    assert len(made) == len(set(made)) == 100 + AT_ONCE + 1
