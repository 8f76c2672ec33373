import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_bench.metrics.attribution import correct, pull_among_works

tables = st.builds(
    lambda seed, images, works: np.random.default_rng(seed).random((images, works)),
    st.integers(0, 999),
    st.integers(2, 12),
    st.integers(1, 8),
)


def nearest(scores, pull=None):
    pull = np.zeros(scores.shape[1]) if pull is None else np.array(pull)
    return list(correct(scores, pull).argmax(1))


@given(tables)
def test_order_does_not_matter(scores):
    pull = scores[0] - scores[0].mean()
    corrected = correct(scores, pull)
    assert correct(scores[::-1, ::-1], pull[::-1]) == pytest.approx(corrected[::-1, ::-1])
    assert corrected.mean(1) == pytest.approx(scores.mean(1))


@given(tables)
def test_images_that_agree_never_count_against_their_work(scores):
    scores[:, 0] = scores.max(1) + 1e-3
    assert nearest(scores) == [0] * len(scores)


def test_two_images_keep_their_own_works():
    assert nearest(np.array([[0.9, 0.5, 0.1], [0.55, 0.6, 0.5]])) == [0, 1]


def test_a_work_close_to_unrelated_images_loses_its_false_wins():
    own = 0.2 + np.diag([0.35] * 4 + [0.5] * 5)
    scores = np.column_stack([own, np.full(9, 0.6)])
    assert list(scores.argmax(1)[:4]) == [9] * 4
    assert nearest(scores) == list(range(9))


def test_a_work_nearest_to_every_image_is_found_out_by_the_other_works():
    scores = np.array([[0.55, 0.2, 0.6], [0.2, 0.55, 0.6]])
    among_works = np.array([[1, 0.2, 0.6], [0.2, 1, 0.6], [0.6, 0.6, 1]])
    assert nearest(scores, pull_among_works(among_works, ~np.eye(3, dtype=bool))) == [0, 1]


def test_works_with_no_other_artist_to_compare_have_no_pull():
    assert list(pull_among_works(np.eye(3), np.zeros((3, 3), bool))) == [0, 0, 0]
