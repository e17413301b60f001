#include "libraries/nccl/connection.h"

#include <fmt/core.h>
#include <nng/protocol/pipeline0/push.h>

#include <cstdio>

#include "libraries/nccl/errors.h"

// The build has NNG use these names. It writes only when it aborts.
extern "C" {
// NOLINTBEGIN(cert-err58-cpp)
FILE* margay_nng_stdout = stderr;
FILE* margay_nng_stderr = stderr;
// NOLINTEND(cert-err58-cpp)
}

namespace margay::libraries::nccl {

void checkNng(int error, std::string_view action) {
  if (error == 0) return;
  const bool remote = error == NNG_ECONNREFUSED || error == NNG_ECONNRESET ||
                      error == NNG_ECONNSHUT || error == NNG_ECLOSED;
  throw Breakdown(remote ? Result::RemoteError : Result::SystemError,
                  fmt::format("cannot {}: {}", action, nng_strerror(error)));
}

Connection::Connection(const char* url) {
  const auto onSent = [](void* self) { static_cast<Connection*>(self)->sent(); };
  const auto onLoss = [](nng_pipe, nng_pipe_ev, void* self) {
    static_cast<Connection*>(self)->lost_ = true;
  };
  int error = nng_push0_open(&socket_);
  // Whoever has the port next is someone else, and `cut` comes long before this.
  constexpr nng_duration kNoRedial = 24 * 60 * 60 * 1000;
  if (error == 0) error = nng_socket_set_ms(socket_, NNG_OPT_RECONNMINT, kNoRedial);
  if (error == 0) error = nng_pipe_notify(socket_, NNG_PIPE_EV_REM_POST, onLoss, this);
  if (error == 0) error = nng_dial(socket_, url, nullptr, 0);
  if (error == 0) error = nng_aio_alloc(&sending_, onSent, this);
  if (error != 0) nng_close(socket_);
  checkNng(error, fmt::format("reach {}", url));
}

Connection::~Connection() {
  cut();
  nng_aio_stop(sending_);
  nng_aio_free(sending_);
}

void Connection::cut() {
  {
    const std::lock_guard lock(mutex_);
    lost_ = true;
    waiting_.clear();
  }
  nng_close(socket_);
}

void Connection::send(Message message) {
  const std::lock_guard lock(mutex_);
  if (lost_) return;
  waiting_.push_back(std::move(message));
  if (!busy_) sendNext();
}

void Connection::sendNext() {
  busy_ = !waiting_.empty();
  if (!busy_) return;
  nng_aio_set_msg(sending_, waiting_.front().release());
  waiting_.pop_front();
  nng_send_aio(socket_, sending_);
}

void Connection::sent() {
  const std::lock_guard lock(mutex_);
  if (nng_aio_result(sending_) == 0) return sendNext();
  nng_msg_free(nng_aio_get_msg(sending_));
  lost_ = true;
}

}  // namespace margay::libraries::nccl
