// What ranks send each other.
#pragma once

#include <array>
#include <compare>
#include <memory>
#include <span>

#include "emulator/base/scalars.h"

struct nng_msg;

namespace margay::libraries::nccl {

/// Names a mailbox. It is random, so only those who have been told it can write there.
using Key = std::array<u64, 2>;

/// Where a mailbox is.
struct Address {
  std::array<char, 64> url{};  ///< Empty if its process does not listen.
  u64 process = 0;             ///< Random, since a port may be used again.
  Key key{};
};

/// Which step of which call a message belongs to. Ranks count the calls of each lane alike.
struct Tag {
  enum class Lane : u32 { Collective, PointToPoint, Split, Membership };

  /// These lanes still work when the communicator has failed, so that it can be shrunk.
  bool isSetup() const { return lane >= Lane::Split; }
  auto operator<=>(const Tag&) const = default;

  Lane lane = Lane::Collective;
  u32 step = 0;
  u64 number = 0;
};

/// What both ends of a transfer must agree on.
struct Signature {
  bool operator==(const Signature&) const = default;

  u32 call = 0, type = 0, reduction = 0;
  s32 root = 0;
  u64 bytes = 0;
};

struct Header {
  enum class Kind : u32 { Heartbeat, Join, Members, Data, Receipt, Failed, Closed };

  Kind kind = Kind::Heartbeat;
  s32 rank = 0;  ///< The sender's.
  Tag tag;
  Signature signature;
  u64 factor = 0;  ///< The bits of what the sender's elements are multiplied by in a reduction.
  // A Link sets these.
  Key to{};
  u64 process = 0;
};

class Message {
 public:
  static constexpr size_t kMostBytes = size_t{512} << 10;

  /// Throws std::bad_alloc.
  Message(const Header& header, std::span<const std::byte> payload);
  /// Takes a message that has at least a header.
  explicit Message(nng_msg* received) : message_(received) {}

  Header header() const;
  std::span<const std::byte> payload() const;
  nng_msg* release() { return message_.release(); }

 private:
  struct Free {
    void operator()(nng_msg* message) const;
  };

  std::unique_ptr<nng_msg, Free> message_;
};

}  // namespace margay::libraries::nccl
