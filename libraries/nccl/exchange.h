// Transfers between one rank and others, which all go on at once.
#pragma once

#include <vector>

#include "libraries/nccl/endpoint.h"

namespace margay::libraries::nccl {

/// It has at most one transfer in each direction with each peer. Even an empty one is a message.
class Exchange {
 public:
  /// Each message carries `factor`.
  Exchange(Endpoint& endpoint, const Tag& tag, const Signature& signature, u64 factor = 0)
      : endpoint_(endpoint), header_{Header::Kind::Data, 0, tag, signature, factor} {}

  void send(int peer, std::span<const std::byte> bytes) { sends_.push_back({peer, bytes}); }
  void receive(int peer, std::span<std::byte> bytes) { receives_.push_back({peer, bytes}); }

  /// Does what needs no waiting, and returns whether all is done. Throws Breakdown.
  bool advance();
  /// Those that came with the receives, in their order.
  std::vector<u64> factors() const;

 private:
  struct Send {
    int peer;
    std::span<const std::byte> left;
    u64 unreceipted = 0;
    bool handedOver = false;
  };
  struct Receive {
    int peer;
    std::span<std::byte> left;
    u64 factor = 0;
    bool done = false;
  };

  bool advance(Send& send);
  bool advance(Receive& receive);
  [[noreturn]] void missPeer(int peer, const char* fate) const;

  Endpoint& endpoint_;
  const Header header_;
  std::vector<Send> sends_;
  std::vector<Receive> receives_;
};

}  // namespace margay::libraries::nccl
