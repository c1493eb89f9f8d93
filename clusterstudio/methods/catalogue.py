"""Every method, in the order in which it is offered."""

from clusterstudio.methods.agglomerative import AGGLOMERATIVE
from clusterstudio.methods.auto.choosing import AUTO
from clusterstudio.methods.auto.freeform import FREE_FORM
from clusterstudio.methods.balanced import BALANCED
from clusterstudio.methods.divisive import DIVISIVE
from clusterstudio.methods.hdbscan import HDBSCAN
from clusterstudio.methods.kmeans import KMEANS
from clusterstudio.methods.kmedians import KMEDIANS
from clusterstudio.methods.kmedoids import KMEDOIDS
from clusterstudio.methods.method import Method
from clusterstudio.methods.mixture import MIXTURE

_ALL: tuple[Method, ...] = (
    AUTO,
    AGGLOMERATIVE,
    KMEANS,
    KMEDIANS,
    KMEDOIDS,
    BALANCED,
    DIVISIVE,
    HDBSCAN,
    MIXTURE,
    FREE_FORM,
)
METHODS = {method.name: method for method in _ALL}
