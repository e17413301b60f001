#include "tools/debug/agent/commands/prompt_link.h"

#include <csignal>

#include "tools/process/wire.h"

namespace margay::tools::debug {
namespace {

Request hear(const Channel& channel) {
  const std::optional<std::string> message = channel.receive();
  if (!message) std::raise(SIGKILL);
  return wire::decode<Request>(message.value());
}

}  // namespace

PromptLink::PromptLink(const std::string& folder)
    : channel(Channel::connect(folder)),
      interrupt(interruptFlag(folder)),
      breakpoints(hear(channel).breakpoints) {}

void PromptLink::tell(Reply reply) {
  reply.breakpoints = breakpoints;
  channel.send(wire::encode(reply));
}

Request PromptLink::ask(Reply reply) {
  reply.stopped = true;
  tell(std::move(reply));
  Request request = hear(channel);
  breakpoints = std::move(request.breakpoints);
  return request;
}

}  // namespace margay::tools::debug
