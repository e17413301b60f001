// One call that communicates, as exchanges with the other ranks.
//
// Each rank sends straight to each other one. In a reduction it takes one slice of the elements,
// reduces that, and sends it to those who want it, so all ranks get the same bits.
#pragma once

#include "libraries/nccl/exchange.h"
#include "libraries/nccl/reduction.h"

namespace margay::libraries::nccl {

struct Operation {
  enum class Kind : u32 {
    Send,
    Receive,
    Broadcast,
    Scatter,
    Gather,
    AllGather,
    AllToAll,
    ReduceScatter,
    Reduce,
    AllReduce,
  };

  bool isCollective() const { return kind > Kind::Receive; }
  bool reduces() const { return kind >= Kind::ReduceScatter; }

  Kind kind;
  In<void> input;
  Out<void> output;
  u64 count;  ///< As the call gives it.
  Type type;
  int peer = 0;  ///< Or the root.
  Reduction reduction;
  std::shared_ptr<Endpoint> endpoint;
  Tag tag;
};

class RunningOperation {
 public:
  /// The operation must outlast it.
  RunningOperation(const Operation& operation, const Memory& memory);

  /// Does what needs no waiting, and returns whether it has ended. Throws Breakdown.
  bool advance();

 private:
  void findBuffers(const Memory& memory);
  Signature signature() const;
  /// The part of a buffer of all ranks' elements that is one rank's.
  template <class Byte>
  std::span<Byte> sliceOf(std::span<Byte> buffer, int rank) const;
  void planCopies();
  void planReduction();
  void spreadReduced();

  const Operation& operation_;
  Endpoint& endpoint_;
  std::span<const std::byte> input_;
  std::span<std::byte> output_, parts_;
  std::unique_ptr<std::byte[]> scratch_;
  std::optional<Exchange> exchange_;
  bool reduced_ = false;
};

}  // namespace margay::libraries::nccl
