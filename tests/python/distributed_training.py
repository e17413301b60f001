"""Trains with DDP and with FSDP under torchrun, and checks each loss against that of one rank."""

import copy
import os

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.fsdp import FullyShardedDataParallel, fully_shard


def losses_of(model, x, y, mean):
    optimizer, losses = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9), []
    for _ in range(5):
        loss = (model(x) - y).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(mean(loss.detach()))
    return torch.stack(losses)


def over_ranks(loss):
    dist.all_reduce(loss, dist.ReduceOp.AVG)
    return loss


def sharded_by_layer(model):
    for module in (model[0], model[2], model):
        fully_shard(module)
    return model


def main():
    device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
    torch.cuda.set_device(device)
    dist.init_process_group("nccl", device_id=device)
    rank, size = dist.get_rank(), dist.get_world_size()
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(16, 33), nn.Tanh(), nn.Linear(33, 4)).to(device)
    x, y = torch.randn(24, 16).to(device), torch.randn(24, 4).to(device)
    alone = losses_of(copy.deepcopy(model), x, y, lambda loss: loss)
    for wrap in (nn.parallel.DistributedDataParallel, FullyShardedDataParallel, sharded_by_layer):
        together = losses_of(wrap(copy.deepcopy(model)), x[rank::size], y[rank::size], over_ranks)
        torch.testing.assert_close(together, alone)
        if rank == 0:
            print(
                f"{wrap.__name__}: {together[0]:.6f} to {together[-1]:.6f}, alone {alone[-1]:.6f}"
            )
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
