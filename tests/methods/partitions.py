"""What the tests of the partitioning methods share."""

import numpy as np

from clusterstudio.api.clustering import table_from
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import finish
from clusterstudio.pipeline.run import analyse
from clusterstudio.pipeline.settings import settings_from


def work_on(data, **options):
    return analyse(finish(table_from(data, Reading())), settings_from(options))


def watched(data, **options):
    """The run, and the pictures that its replay would hold."""
    work, frames = work_on(data, **options), []
    while True:
        try:
            step = next(work)
        except StopIteration as end:
            return end.value, frames
        if step.labels is not None:
            frames = [step] if step.starts_over else [*frames, step]


def cluster_means(values, labels):
    return np.array([values[labels == label].mean(axis=0) for label in np.unique(labels)])


def sums_of_squares(values, labels):
    members = (values[labels == label] for label in np.unique(labels))
    return np.array([((rows - rows.mean(axis=0)) ** 2).sum() for rows in members])


def note_with(result, words):
    found = [note for note in result.notes if words in note]
    assert len(found) == 1, result.notes
    return found[0]
