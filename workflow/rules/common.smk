# Small lookups that the rules share.

from crossward.config.families import Saved
from crossward.models import scoring

FEATURES_CODE, SAVED_CODE = code("features"), code("features", ["crossward.models.saved"])


def site_of(wildcards):
    return audit.sites[plan.site(wildcards)]


def features_code(wildcards):
    is_saved = isinstance(audit.all_families[plan.family(wildcards)], Saved)
    return SAVED_CODE if is_saved else FEATURES_CODE


def families_of(scorer):
    return [name for name, _ in scorer.families]


def batch_inputs(wildcards):
    place, batch = plan.place(wildcards), plan.batch(wildcards)
    models = (store.MODEL.format(place=place.design.folder, scorer=own.key) for own in batch)
    return plan.stored(models, *(scoring.inputs(place, families_of(own)) for own in batch))
