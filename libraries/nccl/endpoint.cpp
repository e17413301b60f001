#include "libraries/nccl/endpoint.h"

#include <utility>

namespace margay::libraries::nccl {
namespace {

using Kind = Header::Kind;

/// Of each peer. A send of less ends without waiting for its receive, as a small one does on a GPU.
constexpr u64 kMostBacklog = u64{4} << 20;
static_assert(kMostRanks * sizeof(Address) <= Message::kMostBytes);

u64 weightOf(const Message& message) { return sizeof(Header) + message.payload().size(); }

}  // namespace

std::shared_ptr<Endpoint> Endpoint::open() {
  auto endpoint = std::make_shared<Endpoint>();
  endpoint->address_ = openMailbox(endpoint);
  return endpoint;
}

void Endpoint::close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    arrivals_.clear();
    if (!ending_)
      ending_ = {{Result::InvalidUsage, "its communicator has been destroyed"}, false, {}};
  }
  tellAll(Kind::Closed);
  closeMailbox(address_);
}

bool Endpoint::closed() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

void Endpoint::connect(int rank, std::span<const Address> members) {
  // Those that can be reached are to hear of a failure to reach the rest.
  std::vector<Link> links;
  std::optional<Breakdown> failure;
  for (const Address& member : members) {
    try {
      links.emplace_back(member);
    } catch (const Breakdown& breakdown) {
      failure = breakdown;
    }
  }
  std::unique_lock lock(mutex_);
  rank_ = rank;
  peers_ = std::move(links);
  if (closed_) failure = ending_->cause;
  connected_ = !failure;
  lock.unlock();
  if (!failure) return;
  for (const Link& peer : peers_) peer.send({.kind = Kind::Closed, .rank = rank});
  throw Breakdown(*failure);
}

Tag Endpoint::nextTag(Tag::Lane lane, int channel) {
  const std::lock_guard lock(mutex_);
  return {lane, 0, counts_[{lane, channel}]++};
}

void Endpoint::send(int peer, Header header, std::span<const std::byte> payload) const {
  header.rank = rank_;
  peers_.at(static_cast<size_t>(peer)).send(header, payload);
}

std::optional<Message> Endpoint::take(int peer, const Tag& tag) {
  std::unique_lock lock(mutex_);
  const auto found = arrivals_.find({peer, tag});
  if (found == arrivals_.end()) return std::nullopt;
  Arrival first = std::move(found->second.front());
  found->second.pop_front();
  if (found->second.empty()) arrivals_.erase(found);
  heard_[peer].backlog -= weightOf(first.message);
  lock.unlock();
  if (!first.receipted) send(peer, {.kind = Kind::Receipt, .tag = tag}, {});
  return std::move(first.message);
}

u64 Endpoint::takeReceipts(int peer, const Tag& tag) {
  const std::lock_guard lock(mutex_);
  const auto taken = receipts_.extract({peer, tag});
  return taken ? taken.mapped() : 0;
}

const char* Endpoint::fateOf(int peer, const Tag& tag) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = heard_.find(peer); found != heard_.end()) {
    if (found->second.failed && !tag.isSetup()) return "has failed or aborted";
    if (found->second.closed) return "has left the communicator";
  }
  return peers_.at(static_cast<size_t>(peer)).lost() ? "has ended or cannot be reached" : nullptr;
}

std::optional<Message> Endpoint::takeAnswer() {
  const std::lock_guard lock(mutex_);
  return std::exchange(answer_, std::nullopt);
}

void Endpoint::end(const Breakdown& cause, bool wanted) {
  {
    const std::lock_guard lock(mutex_);
    if (ending_) {
      ending_->wanted |= wanted;
      return;
    }
    ending_ = {cause, wanted};
    // The program may exit as soon as it can see the ending.
    if (!wanted) report(cause);
  }
  tellAll(Kind::Failed);
}

std::optional<Endpoint::Ending> Endpoint::ending() const {
  const std::lock_guard lock(mutex_);
  return ending_;
}

void Endpoint::deliver(Message message) {
  const Header header = message.header();
  if (header.rank < 0 || header.rank >= kMostRanks) return;
  std::unique_lock lock(mutex_);
  Heard& heard = heard_[header.rank];
  switch (header.kind) {
    case Kind::Members: answer_ = std::move(message); return;
    case Kind::Receipt: ++receipts_[{header.rank, header.tag}]; return;
    case Kind::Failed: heard.failed = true; return;
    case Kind::Closed: heard.closed = true; return;
    case Kind::Data: break;
    default: return;
  }
  heard.backlog += weightOf(message);
  const bool receipted = connected_ && header.rank < size() && heard.backlog <= kMostBacklog;
  arrivals_[{header.rank, header.tag}].push_back({std::move(message), receipted});
  lock.unlock();
  if (receipted) send(header.rank, {.kind = Kind::Receipt, .tag = header.tag}, {});
}

void Endpoint::tellAll(Kind kind) const {
  std::unique_lock lock(mutex_);
  if (!connected_) return;
  lock.unlock();
  for (int peer = 0; peer < size(); ++peer) send(peer, {.kind = kind}, {});
}

}  // namespace margay::libraries::nccl
