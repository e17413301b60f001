"""Times ResNet-18's convolutions on the GPU against PyTorch's CPU back end, on one thread.

margay run --threads 1 -- python bench/convolutions.py
"""

import time
from functools import partial

import torch

# How many layers have the shape; their channels in and out; the sides of the input and the filter;
# and the stride.
LAYERS = [(1, 3, 64, 224, 7, 2), (4, 64, 64, 56, 3, 1)]
for channels, side in (128, 28), (256, 14), (512, 7):
    LAYERS.append((3, channels, channels, side, 3, 1))
    LAYERS += [(1, channels // 2, channels, 2 * side, size, 2) for size in (3, 1)]


def least_seconds(work):
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        torch.cuda.synchronize()
        times.append(time.process_time() - start)
    return min(times)


def seconds_of_passes(device, batch, inputs, outputs, side, size, stride):
    x = torch.randn(batch, inputs, side, side).to(device)
    w = torch.randn(outputs, inputs, size, size).to(device)
    settings = None, [stride] * 2, [size // 2] * 2, [1, 1], False, [0, 0], 1
    forward = partial(torch.ops.aten.convolution, x, w, *settings)
    backward = partial(torch.ops.aten.convolution_backward, forward(), x, w, *settings)
    # The image needs no gradient.
    masks = [inputs > 3, False, False], [False, True, False]
    passes = forward, *(partial(backward, mask) for mask in masks)
    return torch.tensor([least_seconds(work) for work in passes])


if __name__ == "__main__":
    torch.set_num_threads(1)
    print("batch  forward  data  filter  (Margay's time over the CPU back end's)")
    for batch in 1, 8:
        cpu, cuda = torch.zeros(2, 3)
        for count, *shape in LAYERS:
            cpu += count * seconds_of_passes("cpu", batch, *shape)
            cuda += count * seconds_of_passes("cuda", batch, *shape)
        print(batch, *(f"{ratio:.2f}" for ratio in cuda / cpu))
