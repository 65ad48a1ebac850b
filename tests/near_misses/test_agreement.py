from identities import claim, equal, erratum, positive, real
from identities.catalogue.agreement import chance_of_agreeing


@erratum("they also agree when both are wrong")
@claim(h=real(0, 1), alpha=real(0, 1))
def agreement_rate_near_miss(h, alpha):
    return equal(chance_of_agreeing(h, alpha), h * alpha)


@erratum("α is not g/h")
@claim(h=positive(1), alpha=real(0, 1))
def agreement_gives_accuracy_near_miss(h, alpha):
    return equal(chance_of_agreeing(h, alpha) / h, alpha)
