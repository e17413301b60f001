// One rank's end of a communicator: its links to the others, and what has come from them.
#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "libraries/nccl/errors.h"
#include "libraries/nccl/network.h"

namespace margay::libraries::nccl {

/// The addresses of so many fit in one message.
inline constexpr int kMostRanks = 4096;

/// A sender gets a receipt for each message of data. That comes at once while little is waiting
/// here, and otherwise when the message is taken, which keeps a quick rank from filling a slow
/// one's memory. Any thread may call any member.
class Endpoint final : public Mailbox {
 public:
  /// Why no more operations will finish.
  struct Ending {
    Breakdown cause;
    bool wanted;  ///< The program has asked for it, so it knows that they will not.
    std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
  };

  /// The network keeps it until it is closed.
  static std::shared_ptr<Endpoint> open();
  void close();
  bool closed() const;

  const Address& address() const { return address_; }
  /// Links it to all ranks, itself included. Throws Breakdown.
  void connect(int rank, std::span<const Address> members);
  // These are valid once it is connected.
  int rank() const { return rank_; }
  int size() const { return static_cast<int>(peers_.size()); }

  /// The tag of the next call in a lane. `channel` tells apart those that are counted apart.
  Tag nextTag(Tag::Lane lane, int channel = 0);
  void send(int peer, Header header, std::span<const std::byte> payload) const;
  std::optional<Message> take(int peer, const Tag& tag);
  u64 takeReceipts(int peer, const Tag& tag);
  /// Null while more may come from a peer in a lane, or else what has become of it.
  const char* fateOf(int peer, const Tag& tag) const;
  /// The answer of the rendezvous, once it has come.
  std::optional<Message> takeAnswer();

  /// Tells the other ranks, and stderr unless it is wanted. The first ending stands, but a later
  /// one can make it wanted.
  void end(const Breakdown& cause, bool wanted = false);
  std::optional<Ending> ending() const;

  void deliver(Message message) override;

 private:
  using Slot = std::pair<int, Tag>;
  struct Arrival {
    Message message;
    bool receipted;
  };
  /// Messages may come from a rank before this one has been connected.
  struct Heard {
    u64 backlog = 0;
    bool failed = false, closed = false;
  };

  void tellAll(Header::Kind kind) const;

  Address address_;
  mutable std::mutex mutex_;
  int rank_ = 0;
  std::vector<Link> peers_;
  bool connected_ = false, closed_ = false;
  std::map<int, Heard> heard_;
  std::map<Slot, std::deque<Arrival>> arrivals_;
  std::map<Slot, u64> receipts_;
  std::map<std::pair<Tag::Lane, int>, u64> counts_;
  std::optional<Message> answer_;
  std::optional<Ending> ending_;
};

}  // namespace margay::libraries::nccl
