"""Every method, in the order in which it is offered."""

from clusterstudio.methods.agglomerative import AGGLOMERATIVE
from clusterstudio.methods.kmeans import KMEANS
from clusterstudio.methods.method import Method

_ALL: tuple[Method, ...] = (
    AGGLOMERATIVE,
    KMEANS,
)
METHODS = {method.name: method for method in _ALL}
