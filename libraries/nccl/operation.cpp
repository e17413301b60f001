#include "libraries/nccl/operation.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace margay::libraries::nccl {

using Kind = Operation::Kind;

RunningOperation::RunningOperation(const Operation& operation, const Memory& memory)
    : operation_(operation), endpoint_(*operation.endpoint) {
  findBuffers(memory);
  u64 factor = operation.reduction.factor;
  if (const In<void> scalar = operation.reduction.factorOnDevice) {
    const u64 size = sizeOf(operation.type);
    std::memcpy(&factor, memory.read(scalar, static_cast<s64>(size)), size);
  }
  exchange_.emplace(endpoint_, operation.tag, signature(), factor);
  if (operation.kind == Kind::Send) {
    exchange_->send(operation.peer, input_);
  } else if (operation.kind == Kind::Receive) {
    exchange_->receive(operation.peer, output_);
  } else {
    operation.reduces() ? planReduction() : planCopies();
  }
}

void RunningOperation::findBuffers(const Memory& memory) {
  const s64 all = endpoint_.size(), ifRoot = endpoint_.rank() == operation_.peer ? 1 : 0;
  // How many times the call's count each buffer has.
  const auto [inputs, outputs] = [&]() -> std::pair<s64, s64> {
    switch (operation_.kind) {
      case Kind::Send: return {1, 0};
      case Kind::Receive: return {0, 1};
      case Kind::Broadcast: return {ifRoot, 1};
      case Kind::Scatter: return {ifRoot * all, 1};
      case Kind::Gather: return {1, ifRoot * all};
      case Kind::AllGather: return {1, all};
      case Kind::AllToAll: return {all, all};
      case Kind::ReduceScatter: return {all, 1};
      case Kind::Reduce: return {1, ifRoot};
      default: return {1, 1};
    }
  }();
  const auto bytes = static_cast<s64>(signature().bytes);
  input_ = {memory.read(operation_.input.as<const std::byte>(), inputs * bytes),
            static_cast<size_t>(inputs * bytes)};
  output_ = {memory.write(operation_.output.as<std::byte>(), outputs * bytes),
             static_cast<size_t>(outputs * bytes)};
}

Signature RunningOperation::signature() const {
  Signature signature{.bytes = operation_.count * sizeOf(operation_.type)};
  if (!operation_.isCollective()) return signature;
  signature.call = static_cast<u32>(operation_.kind);
  signature.root = operation_.peer;
  if (!operation_.reduces()) return signature;
  signature.type = static_cast<u32>(operation_.type);
  signature.reduction = static_cast<u32>(operation_.reduction.op);
  return signature;
}

template <class Byte>
std::span<Byte> RunningOperation::sliceOf(std::span<Byte> buffer, int rank) const {
  const u64 size = sizeOf(operation_.type), count = buffer.size() / size;
  const auto startOf = [&, ranks = static_cast<u64>(endpoint_.size())](int each) {
    const auto index = static_cast<u64>(each);
    return size * (count / ranks * index + std::min(index, count % ranks));
  };
  return buffer.subspan(startOf(rank), startOf(rank + 1) - startOf(rank));
}

// Ranks with nothing for each other send an empty message, so each finds any that disagrees.
void RunningOperation::planCopies() {
  const Kind kind = operation_.kind;
  const bool fromRoot = kind == Kind::Broadcast || kind == Kind::Scatter;
  for (int peer = 0; peer < endpoint_.size(); ++peer) {
    const bool isRoot = peer == operation_.peer;
    const bool slices = kind == Kind::Scatter || kind == Kind::AllToAll;
    const auto sent = slices ? sliceOf(input_, peer) : input_;
    exchange_->send(peer, kind == Kind::Gather && !isRoot ? sent.first(0) : sent);
    exchange_->receive(peer, !fromRoot ? sliceOf(output_, peer)
                             : isRoot  ? output_
                                       : output_.first(0));
  }
}

void RunningOperation::planReduction() {
  const size_t bytes =
      sliceOf(input_, endpoint_.rank()).size() * static_cast<size_t>(endpoint_.size());
  scratch_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
  parts_ = {scratch_.get(), bytes};
  for (int peer = 0; peer < endpoint_.size(); ++peer) {
    exchange_->send(peer, sliceOf(input_, peer));
    exchange_->receive(peer, sliceOf(parts_, peer));
  }
}

void RunningOperation::spreadReduced() {
  Tag tag = operation_.tag;
  ++tag.step;
  exchange_.emplace(endpoint_, tag, signature());
  const std::span<const std::byte> own = sliceOf(parts_, 0);
  if (operation_.kind == Kind::ReduceScatter) {
    std::ranges::copy(own, output_.begin());
    return;
  }
  const auto wants = [&](int rank) {
    return operation_.kind == Kind::AllReduce || rank == operation_.peer;
  };
  for (int peer = 0; peer < endpoint_.size(); ++peer) {
    if (wants(peer)) exchange_->send(peer, own);
    if (wants(endpoint_.rank())) exchange_->receive(peer, sliceOf(output_, peer));
  }
}

bool RunningOperation::advance() {
  if (!exchange_->advance()) return false;
  if (!operation_.reduces() || std::exchange(reduced_, true)) return true;
  reduce(operation_.type, operation_.reduction.op, parts_, exchange_->factors());
  spreadReduced();
  return exchange_->advance();
}

}  // namespace margay::libraries::nccl
