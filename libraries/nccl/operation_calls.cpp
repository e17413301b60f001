// The calls that communicate, and those that make their reduction operators.
#include <cstring>

#include "libraries/nccl/calls.h"
#include "libraries/nccl/communicator.h"
#include "libraries/nccl/group.h"

namespace margay::libraries::nccl {
namespace {

using Kind = Operation::Kind;

/// More than any device has, and little enough to be multiplied by the number of ranks.
constexpr u64 kMostBytes = u64{1} << 48;

Reduction reductionOf(const Communicator& communicator, int op, Type type) {
  if (isUpTo(Operator{op}, Operator::Mean)) return {Operator{op}};
  const auto found = communicator.scaledSums.find(op);
  checkArgument(found != communicator.scaledSums.end(), "there is no such reduction operator");
  checkArgument(found->second.type == type, "the operator was made for another data type");
  return found->second.reduction;
}

void request(Operation operation, int op, const void* handle, Stream stream) {
  inGroup([&](Group& group) {
    const auto& communicator = lookUp<Communicator>(handle);
    const Endpoint& endpoint = communicator.connected();
    checkArgument(operation.count <= kMostBytes / sizeOf(operation.type), "the count is too large");
    checkArgument(operation.peer >= 0 && operation.peer < endpoint.size(),
                  "the root or the peer is out of range");
    operation.reduction = reductionOf(communicator, op, operation.type);
    if (const auto ending = endpoint.ending()) reject(ending->cause.result, ending->cause.what());
    if (operation.count == 0 && operation.isCollective()) return;
    operation.endpoint = communicator.endpoint;
    group.requests.push_back({currentCall(), communicator.device, stream, operation});
  });
}

void send(In<void> input, size_t count, Type type, int peer, const void* handle, Stream stream) {
  request({Kind::Send, input, {}, count, type, peer}, 0, handle, stream);
}

void receive(Out<void> output, size_t count, Type type, int peer, const void* handle,
             Stream stream) {
  request({Kind::Receive, {}, output, count, type, peer}, 0, handle, stream);
}

template <Kind kKind>
void copyWithRoot(In<void> input, Out<void> output, size_t count, Type type, int root,
                  const void* handle, Stream stream) {
  request({kKind, input, output, count, type, root}, 0, handle, stream);
}

void broadcastInPlace(Out<void> buffer, size_t count, Type type, int root, const void* handle,
                      Stream stream) {
  copyWithRoot<Kind::Broadcast>(buffer, buffer, count, type, root, handle, stream);
}

template <Kind kKind>
void copyAmongAll(In<void> input, Out<void> output, size_t count, Type type, const void* handle,
                  Stream stream) {
  request({kKind, input, output, count, type}, 0, handle, stream);
}

template <Kind kKind>
void reduceAmongAll(In<void> input, Out<void> output, size_t count, Type type, int op,
                    const void* handle, Stream stream) {
  request({kKind, input, output, count, type}, op, handle, stream);
}

void reduceToRoot(In<void> input, Out<void> output, size_t count, Type type, int op, int root,
                  const void* handle, Stream stream) {
  request({Kind::Reduce, input, output, count, type, root}, op, handle, stream);
}

/// Numbered as ncclScalarResidence_t.
enum class Residence : int { Device, Host };

void createScaledSum(int* op, const void* scalar, Type type, Residence residence,
                     Communicator& communicator) {
  require(op != nullptr && scalar != nullptr && isUpTo(residence, Residence::Host));
  const u64 size = sizeOf(type);
  Reduction reduction{Operator::ScaledSum};
  if (residence == Residence::Host) {
    std::memcpy(&reduction.factor, scalar, size);
  } else {
    reduction.factorOnDevice = {reinterpret_cast<DevicePtr>(scalar)};
  }
  *op = static_cast<int>(Operator::ScaledSum);
  while (communicator.scaledSums.contains(*op)) ++*op;
  communicator.scaledSums[*op] = {type, reduction};
}

void destroyOperator(int op, Communicator& communicator) {
  checkArgument(communicator.scaledSums.erase(op) != 0, "the operator is built in, or unknown");
}

}  // namespace

void addOperationCalls(Calls& calls) {
  calls.add<send>("ncclSend");
  calls.add<receive>("ncclRecv");
  calls.add<copyWithRoot<Kind::Broadcast>>("ncclBroadcast");
  calls.add<broadcastInPlace>("ncclBcast");
  calls.add<copyWithRoot<Kind::Scatter>>("ncclScatter");
  calls.add<copyWithRoot<Kind::Gather>>("ncclGather");
  calls.add<copyAmongAll<Kind::AllGather>>("ncclAllGather");
  calls.add<copyAmongAll<Kind::AllToAll>>("ncclAlltoAll");
  calls.add<reduceAmongAll<Kind::ReduceScatter>>("ncclReduceScatter");
  calls.add<reduceAmongAll<Kind::AllReduce>>("ncclAllReduce");
  calls.add<reduceToRoot>("ncclReduce");
  calls.add<createScaledSum>("ncclRedOpCreatePreMulSum");
  calls.add<destroyOperator>("ncclRedOpDestroy");
}

}  // namespace margay::libraries::nccl
