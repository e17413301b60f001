#include "libraries/nccl/rendezvous.h"

#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "libraries/nccl/errors.h"
#include "libraries/nccl/network.h"

namespace margay::libraries::nccl {
namespace {

class Rendezvous final : public Mailbox {
 public:
  void deliver(Message message) override {
    const Header header = message.header();
    Joining joining{};
    if (header.kind != Header::Kind::Join || message.payload().size() != sizeof joining) return;
    std::memcpy(&joining, message.payload().data(), sizeof joining);

    const std::lock_guard lock(mutex_);
    if (size_ == 0) size_ = joining.size;
    failed_ |= joining.size != size_ || !members_.emplace(header.rank, joining.address).second;
    try {
      waiting_.emplace_back(joining.address);
    } catch (const Breakdown& breakdown) {
      report(breakdown);
      failed_ = true;
    }
    if (!failed_ && std::ssize(members_) != size_) return;
    std::vector<Address> table;
    for (const auto& [rank, member] : members_) table.push_back(member);
    if (failed_) table.clear();
    for (const Link& link : std::exchange(waiting_, {}))
      link.send({Header::Kind::Members}, std::as_bytes(std::span(table)));
    // It stays, so that a rank which comes late, or uses the id again, is told.
    failed_ = true;
    members_.clear();
  }

 private:
  std::mutex mutex_;
  s64 size_ = 0;
  std::map<int, Address> members_;
  std::vector<Link> waiting_;
  bool failed_ = false;
};

}  // namespace

Address openRendezvous() {
  listen();
  return openMailbox(std::make_shared<Rendezvous>());
}

}  // namespace margay::libraries::nccl
