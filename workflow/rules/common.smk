# Small lookups that the rules share.

from crossward.models import scoring


def site_of(wildcards):
    return audit.sites[plan.site(wildcards)]


def families_of(scorer):
    return [name for name, _ in scorer.families]


def batch_inputs(wildcards):
    place, batch = plan.place(wildcards), plan.batch(wildcards)
    models = (store.MODEL.format(place=place.design.folder, scorer=own.key) for own in batch)
    return plan.stored(models, *(scoring.inputs(place, families_of(own)) for own in batch))
