#include "libraries/nccl/exchange.h"

#include <fmt/core.h>

#include <algorithm>

namespace margay::libraries::nccl {
namespace {

/// How many messages of a transfer may be on their way.
constexpr u64 kWindow = 8;

}  // namespace

bool Exchange::advance() {
  bool done = true;
  for (Send& send : sends_) done &= advance(send);
  for (Receive& receive : receives_) done &= advance(receive);
  return done;
}

// A send waits for its receipts, since what a process has yet to write is lost when it exits. For
// the same reason the last receipts may never come from a peer that has all it needs.
bool Exchange::advance(Send& send) {
  if (send.handedOver && send.unreceipted == 0) return true;
  const char* fate = endpoint_.fateOf(send.peer, header_.tag);
  send.unreceipted -= std::min(send.unreceipted, endpoint_.takeReceipts(send.peer, header_.tag));
  for (; !send.handedOver && fate == nullptr && send.unreceipted < kWindow; ++send.unreceipted) {
    const size_t bytes = std::min(send.left.size(), Message::kMostBytes);
    endpoint_.send(send.peer, header_, send.left.first(bytes));
    send.left = send.left.subspan(bytes);
    send.handedOver = send.left.empty();
  }
  if (fate != nullptr && !send.handedOver) missPeer(send.peer, fate);
  return send.handedOver && (send.unreceipted == 0 || fate != nullptr);
}

bool Exchange::advance(Receive& receive) {
  if (receive.done) return true;
  // All that a peer has sent is here by the time that it has gone.
  const char* fate = endpoint_.fateOf(receive.peer, header_.tag);
  while (!receive.done) {
    const std::optional<Message> message = endpoint_.take(receive.peer, header_.tag);
    if (!message && fate != nullptr) missPeer(receive.peer, fate);
    if (!message) return false;
    const Header header = message->header();
    const std::span<const std::byte> bytes = message->payload();
    if (header.signature != header_.signature || bytes.size() > receive.left.size()) {
      throw Breakdown(
          Result::InvalidUsage,
          fmt::format("ranks {} and {} differ in their call, its size ({} and {} bytes), "
                      "its type, its operation or its root",
                      endpoint_.rank(), receive.peer, header_.signature.bytes,
                      header.signature.bytes));
    }
    std::ranges::copy(bytes, receive.left.begin());
    receive.left = receive.left.subspan(bytes.size());
    receive.factor = header.factor;
    receive.done = receive.left.empty();
  }
  return true;
}

std::vector<u64> Exchange::factors() const {
  std::vector<u64> found(receives_.size());
  std::ranges::transform(receives_, found.begin(), &Receive::factor);
  return found;
}

void Exchange::missPeer(int peer, const char* fate) const {
  throw Breakdown(Result::RemoteError,
                  fmt::format("rank {} needs rank {}, which {}", endpoint_.rank(), peer, fate));
}

}  // namespace margay::libraries::nccl
