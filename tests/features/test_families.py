import pytest

from crossward.config.channels import Channel
from crossward.config.families import Family, Feature, built_in


def test_a_users_own_channel_is_read_and_empty_families_are_left_out():
    families = built_in({"crp": Channel()})
    assert families["full"].of == ["values", "recency", "ordering", "clock", "admission"]
    assert [families[name].reads for name in families["full"].of] == [["crp"]] * 3 + [[]] * 2
    assert built_in({})["full"].of == ["clock", "admission"]


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        ({"transform": "last"}, "needs `channels`"),
        ({"transform": "age", "channels": "HR"}, "takes no channels"),
        ({"transform": "mean", "channels": "HR"}, "needs `hours`"),
        ({"transform": "last", "channels": "HR", "hours": 2}, "takes no `hours`"),
        ({"transform": "last", "channels": "HR", "pooled": True}, "cannot be pooled"),
        ({"transform": "ratio", "channels": "HR"}, "needs two channels"),
    ],
)
def test_wrong_arguments_are_refused(feature, message):
    with pytest.raises(ValueError, match=message):
        Feature(**feature)


@pytest.mark.parametrize(
    "family", [{}, {"provenance": "context"}, {"of": ["clock"], "provenance": "context"}]
)
def test_a_family_is_a_leaf_or_a_union(family):
    with pytest.raises(ValueError, match="either"):
        Family(**family)
