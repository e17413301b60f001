// Carries messages to mailboxes, in this process or in others.
//
// A process listens on one socket, and has one connection to each process that it writes to. All
// its communicators share them. Any thread may call any function.
#pragma once

#include "libraries/nccl/message.h"

namespace margay::libraries::nccl {

class Connection;

class Mailbox {
 public:
  virtual ~Mailbox() = default;
  /// Called on the network's thread, or on that of a sender in this process.
  virtual void deliver(Message message) = 0;
};

/// Has this process listen, from now until it ends. Throws Breakdown.
void listen();
/// Whether it listens on an address that other hosts cannot reach.
bool isLoopback(const Address& address);

/// The mailbox is kept, and gets the messages for the address, until that is closed.
Address openMailbox(std::shared_ptr<Mailbox> mailbox);
void closeMailbox(const Address& address);

/// The way to one mailbox. Its messages arrive in order.
class Link {
 public:
  /// Throws Breakdown.
  explicit Link(const Address& address);

  /// It never blocks, but may deliver the message at once: hold no lock that a mailbox takes.
  void send(Header header, std::span<const std::byte> payload = {}) const;
  /// Whether the mailbox's process has ended, or its host has long been silent.
  bool lost() const;

 private:
  Key key_;
  std::shared_ptr<Connection> connection_;  ///< Null within this process.
};

}  // namespace margay::libraries::nccl
