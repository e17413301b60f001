#include "libraries/nccl/network.h"

#include <fmt/core.h>
#include <nng/nng.h>
#include <nng/protocol/pipeline0/pull.h>
#include <unistd.h>

#include <chrono>
#include <map>
#include <thread>
#include <vector>

#include "libraries/common/calls.h"
#include "libraries/nccl/connection.h"
#include "libraries/nccl/errors.h"
#include "libraries/nccl/interface.h"

namespace margay::libraries::nccl {
namespace {

constexpr std::chrono::milliseconds kBeat{1000};
/// A host that fails closes no connection. Beats are counted, and not time, so that a job which has
/// been suspended as a whole goes on.
constexpr u32 kMostSilentBeats = 60;

template <class T>
T randomValue() {
  T value{};
  if (getentropy(&value, sizeof value) != 0)
    throw Breakdown(Result::SystemError, "cannot get random numbers from the system");
  return value;
}

std::string_view hostOf(const Address& address) {
  const std::string_view url = address.url.data();
  return url.substr(0, url.rfind(':'));
}

class Network {
 public:
  /// Never destroyed: its thread runs while the program exits.
  static Network& instance() {
    static Network& network = *new Network;
    return network;
  }

  u64 process() const { return own_.process; }

  void listen() {
    const std::lock_guard lock(mutex_);
    if (listener_ == getpid()) return;
    if (listener_ != 0)
      throw Breakdown(Result::InvalidUsage, "this process was forked after NCCL had started");
    const std::string address = chooseHostAddress();
    nng_socket socket{};
    nng_listener listener{};
    int error = 0, port = 0;
    // NNG starts its threads with its first socket.
    host().withSignalsBlocked([&] { error = nng_pull0_open(&socket); });
    if (error == 0)
      error = nng_socket_set_size(socket, NNG_OPT_RECVMAXSZ, sizeof(Header) + Message::kMostBytes);
    if (error == 0) error = nng_socket_set_ms(socket, NNG_OPT_RECVTIMEO, kBeat.count() / 4);
    if (error == 0)
      error = nng_listen(socket, fmt::format("tcp://{}:0", address).c_str(), &listener, 0);
    if (error == 0) error = nng_listener_get_int(listener, NNG_OPT_TCP_BOUND_PORT, &port);
    if (error != 0) nng_close(socket);
    checkNng(error, fmt::format("listen on {}", address));
    listener_ = getpid();
    fmt::format_to_n(own_.url.data(), own_.url.size() - 1, "tcp://{}:{}", address, port);
    host().withSignalsBlocked([&] { std::thread([this, socket] { receive(socket); }).detach(); });
  }

  Address open(std::shared_ptr<Mailbox> mailbox) {
    const std::lock_guard lock(mutex_);
    const Address address{own_.url, own_.process, randomValue<Key>()};
    mailboxes_.emplace(address.key, std::move(mailbox));
    return address;
  }

  void close(const Key& key) {
    std::unique_lock lock(mutex_);
    const auto removed = mailboxes_.extract(key);
    lock.unlock();
  }

  std::shared_ptr<Connection> connect(Address address) {
    address.url.back() = '\0';
    std::unique_lock lock(mutex_);
    if (const auto found = peers_.find(address.process); found != peers_.end())
      return found->second.connection;
    const bool isFar = hostOf(address) != hostOf(own_);
    lock.unlock();
    const Peer made{std::make_shared<Connection>(address.url.data()), isFar};
    lock.lock();
    std::shared_ptr<Connection> first =
        peers_.emplace(address.process, made).first->second.connection;
    lock.unlock();
    return first;
  }

  /// A message for no mailbox is dropped: that may have closed, or the sender be a stranger.
  void deliver(Message message) {
    const Header header = message.header();
    std::unique_lock lock(mutex_);
    if (const auto peer = peers_.find(header.process); peer != peers_.end())
      peer->second.silentBeats = 0;
    const auto found = mailboxes_.find(header.to);
    if (found == mailboxes_.end()) return;
    const std::shared_ptr<Mailbox> mailbox = found->second;
    lock.unlock();
    mailbox->deliver(std::move(message));
  }

 private:
  struct Peer {
    std::shared_ptr<Connection> connection;
    /// On this host the system tells when a process ends, so one may stand in a debugger for ever.
    bool isFar = false;
    u32 silentBeats = 0;
  };

  /// If even its few bytes of bookkeeping cannot be had, the process ends.
  [[noreturn]] void receive(nng_socket socket) noexcept {
    using Clock = std::chrono::steady_clock;
    for (Clock::time_point nextBeat = Clock::now();;) {
      if (nng_msg* received = nullptr; nng_recvmsg(socket, &received, 0) == 0) {
        Message message(received);
        if (nng_msg_len(received) >= sizeof(Header)) deliver(std::move(message));
      }
      if (Clock::now() < nextBeat) continue;
      nextBeat = Clock::now() + kBeat;
      beat();
    }
  }

  void beat() {
    std::vector<std::shared_ptr<Connection>> ended;
    std::unique_lock lock(mutex_);
    for (auto at = peers_.begin(); at != peers_.end();) {
      Peer& peer = at->second;
      if (peer.isFar) peer.connection->send({Header{.process = own_.process}, {}});
      const bool isOver =
          peer.connection->lost() || (peer.isFar && ++peer.silentBeats > kMostSilentBeats);
      if (isOver) ended.push_back(peer.connection);
      at = isOver ? peers_.erase(at) : std::next(at);
    }
    lock.unlock();
    for (const auto& connection : ended) connection->cut();
  }

  std::mutex mutex_;
  Address own_{.process = randomValue<u64>()};
  pid_t listener_ = 0;
  std::map<Key, std::shared_ptr<Mailbox>> mailboxes_;
  std::map<u64, Peer> peers_;
};

}  // namespace

void listen() { Network::instance().listen(); }

bool isLoopback(const Address& address) {
  return hostOf(address).starts_with("tcp://127.") || hostOf(address) == "tcp://[::1]";
}

Address openMailbox(std::shared_ptr<Mailbox> mailbox) {
  return Network::instance().open(std::move(mailbox));
}

void closeMailbox(const Address& address) { Network::instance().close(address.key); }

Link::Link(const Address& address) : key_(address.key) {
  Network& network = Network::instance();
  if (address.process != network.process()) connection_ = network.connect(address);
}

void Link::send(Header header, std::span<const std::byte> payload) const {
  Network& network = Network::instance();
  header.to = key_;
  header.process = network.process();
  connection_ ? connection_->send({header, payload}) : network.deliver({header, payload});
}

bool Link::lost() const { return connection_ && connection_->lost(); }

}  // namespace margay::libraries::nccl
