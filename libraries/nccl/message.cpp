#include "libraries/nccl/message.h"

#include <nng/nng.h>

#include <algorithm>
#include <cstring>

namespace margay::libraries::nccl {

Message::Message(const Header& header, std::span<const std::byte> payload) {
  nng_msg* made = nullptr;
  if (nng_msg_alloc(&made, sizeof header + payload.size()) != 0) throw std::bad_alloc();
  message_.reset(made);
  auto* body = static_cast<std::byte*>(nng_msg_body(made));
  std::memcpy(body, &header, sizeof header);
  std::ranges::copy(payload, body + sizeof header);
}

Header Message::header() const {
  Header header;
  std::memcpy(&header, nng_msg_body(message_.get()), sizeof header);
  return header;
}

std::span<const std::byte> Message::payload() const {
  const auto* body = static_cast<const std::byte*>(nng_msg_body(message_.get()));
  return {body + sizeof(Header), body + nng_msg_len(message_.get())};
}

void Message::Free::operator()(nng_msg* message) const { nng_msg_free(message); }

}  // namespace margay::libraries::nccl
