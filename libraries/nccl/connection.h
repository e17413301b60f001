// One NNG socket that pushes messages to another process, in order.
#pragma once

#include <nng/nng.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <string>

#include "libraries/nccl/message.h"

namespace margay::libraries::nccl {

/// Throws Breakdown unless NNG has done what `action` says.
void checkNng(int error, std::string_view action);

/// Any thread may call any member.
class Connection {
 public:
  /// Throws Breakdown.
  explicit Connection(const char* url);
  ~Connection();
  Connection(const Connection&) = delete;

  /// It never blocks. What is sent once the connection is lost goes nowhere.
  void send(Message message);
  bool lost() const { return lost_; }
  void cut();

 private:
  void sendNext();
  void sent();

  nng_socket socket_{};
  nng_aio* sending_ = nullptr;
  std::atomic<bool> lost_ = false;
  std::mutex mutex_;
  std::deque<Message> waiting_;
  bool busy_ = false;
};

}  // namespace margay::libraries::nccl
