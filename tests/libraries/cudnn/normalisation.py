"""The graph API's normalisations, forward and backward."""

from tests.libraries.cudnn.backend import Graph
from tests.libraries.cudnn.client import Tensor, trial
from tests.libraries.support.values import show, uniform

FORWARD, BACKWARD, MODE, PHASE = 29, 30, 27, 28
LAYER, INSTANCE, BATCH, RMS, ADAPTIVE = 0, 1, 2, 4, 5
# The mode, and the lengths of the input, the scale and the statistics.
KINDS = {
    "layer": (LAYER, (3, 16, 1, 1), (1, 16, 1, 1), (3, 1, 1, 1)),
    "layer of tokens": (LAYER, (2, 3, 16, 1), (1, 1, 16, 1), (2, 3, 1, 1)),
    "adaptive": (ADAPTIVE, (2, 3, 16, 1), (2, 1, 16, 1), (2, 3, 1, 1)),
    "rms": (RMS, (3, 16, 1, 1), (1, 16, 1, 1), (3, 1, 1, 1)),
    "instance": (INSTANCE, (2, 8, 2, 2), (1, 8, 1, 1), (2, 8, 1, 1)),
    "batch": (BATCH, (2, 8, 2, 2), (1, 8, 1, 1), (1, 8, 1, 1)),
}


class Normalisation:
    def __init__(self, mode, whole, scales, statistics):
        self.mode, last = mode, mode in (INSTANCE, BATCH)

        def some(shape):
            return Tensor(uniform(shape, float) + 1.5, last=last)

        self.x, self.y, self.dy, self.dx = (some(whole) for _ in range(4))
        self.scale, self.bias, self.dscale, self.dbias = (some(scales) for _ in range(4))
        self.mean = None if mode == RMS else some(statistics)
        self.inverse = some(statistics)
        self.running = [some(scales) for _ in range(4 * (mode == BATCH))]

    def forward(self, trains):
        graph = Graph()
        tensors = {2002: self.x, 2005: self.scale, 2006: self.bias, 2013: self.y}
        settings = {2000: (MODE, self.mode), 2001: (PHASE, trains), 2007: graph.scalar(0.25)}
        if trains:
            tensors |= {2003: self.mean, 2004: self.inverse} | dict(enumerate(self.running, 2009))
            settings[2008] = graph.scalar(0.125) if self.running else None
        run(graph, FORWARD, settings, tensors)

    def backward(self):
        inputs = {
            2101: self.x,
            2102: self.mean,
            2103: self.inverse,
            2104: self.dy,
            2105: self.scale,
        }
        outputs = {2107: self.dscale, 2108: self.dbias, 2109: self.dx}
        run(Graph(), BACKWARD, {2100: (MODE, self.mode)}, inputs | outputs)


def run(graph, kind, settings, tensors):
    graph.add(kind, settings | {name: each and graph.bind(each) for name, each in tensors.items()})
    graph.run()


def case_training():
    for label, kind in KINDS.items():
        with trial(label):
            norm = Normalisation(*kind)
            norm.forward(trains=1)
            norm.backward()
            for name in "y", "mean", "inverse", "dx", "dscale", "dbias":
                if result := getattr(norm, name):
                    show(f"{label} {name}", result, 1e-4)
            for result in norm.running[2:]:
                show(f"{label} running", result, 1e-4)


def case_inference():
    for label, kind in KINDS.items():
        if kind[0] != BATCH:
            with trial(label):
                norm = Normalisation(*kind)
                norm.forward(trains=0)
                show(label, norm.y, 1e-4)
