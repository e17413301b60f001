#include "tools/debug/front/inferior.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "tools/process/child.h"
#include "tools/process/wire.h"

namespace margay::tools::debug {
namespace {

constexpr int kPollMilliseconds = 20;
constexpr u32 kPollsBeforeHint = 100;

constinit std::atomic<bool> controlC = false;

/// The terminal sends SIGINT to the program as well.
void blockInterrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

Inferior::Inferior(std::function<int()> program, Breakpoints& breakpoints,
                   std::vector<std::string>& names)
    : program_(std::move(program)), breakpoints_(breakpoints), names_(names) {
  struct sigaction action {};
  action.sa_handler = [](int) { controlC = true; };
  sigaction(SIGINT, &action, nullptr);
}

Inferior::~Inferior() { kill(); }

void Inferior::run() {
  kill();
  exitStatus_.reset();
  for (Breakpoint& point : breakpoints_.all) point.hits = 0;
  process_ = startChild([&] {
    blockInterrupts();
    return program_();
  });
  wait();
}

void Inferior::ask(std::string_view command, std::string_view arguments) {
  Request request{std::string(command), std::string(arguments), breakpoints_};
  const Channel& agent = *std::exchange(stopped_, nullptr);
  agent.send(wire::encode(request));
  wait();
}

void Inferior::kill() {
  if (process_ != 0) {
    ::kill(process_, SIGKILL);
    while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
  }
  process_ = 0;
  stopped_ = nullptr;
  agents_.clear();
}

void Inferior::wait() {
  controlC = false;
  for (u32 idlePolls = 0; !stopped() && process_ != 0;) {
    pollAgents();
    if (!stopped() && !hasEnded()) handleInterrupts(idlePolls);
  }
  interrupt_ = false;
  if (!error_.empty()) throw CommandError(std::exchange(error_, {}));
}

bool Inferior::hasEnded() {
  int status = 0;
  if (waitpid(process_, &status, WNOHANG) != process_) return false;
  process_ = 0;
  pollAgents();
  kill();
  exitStatus_ = exitStatusOf(status);
  fmt::print(stderr, "[The program {}]\n",
             WIFSIGNALED(status) ? fmt::format("ended by signal: {}", strsignal(WTERMSIG(status)))
                                 : fmt::format("exited with status {}", *exitStatus_));
  return true;
}

void Inferior::pollAgents() {
  std::vector<pollfd> waits{{listener_.descriptor(), POLLIN}};
  for (const Channel& agent : agents_) waits.push_back({agent.descriptor(), POLLIN});
  if (poll(waits.data(), waits.size(), process_ != 0 ? kPollMilliseconds : 0) <= 0) return;
  auto agent = agents_.begin();
  for (size_t index = 1; index < waits.size() && !stopped(); ++index)
    agent = waits[index].revents == 0 || hear(*agent) ? std::next(agent) : agents_.erase(agent);
  if (waits[0].revents == 0) return;
  Request greeting{.breakpoints = breakpoints_};
  agents_.emplace_back(listener_.accept()).send(wire::encode(greeting));
}

/// Returns false if the agent has gone.
bool Inferior::hear(const Channel& agent) {
  const std::optional<std::string> message = agent.receive();
  if (!message) return false;
  auto reply = wire::decode<Reply>(*message);
  fmt::print(stderr, "{}", reply.text);
  error_ = std::move(reply.error);
  breakpoints_ = std::move(reply.breakpoints);
  if (!reply.names.empty()) names_ = std::move(reply.names);
  if (reply.stopped) stopped_ = &agent;
  return true;
}

void Inferior::handleInterrupts(u32& idlePolls) {
  if (controlC.exchange(false)) {
    interrupt_ = true;
    if (idlePolls < kPollsBeforeHint) return;
    kill();
    fmt::print(stderr, "[The program was killed]\n");
  } else if (interrupt_ && ++idlePolls == kPollsBeforeHint) {
    fmt::print(stderr, "[No kernel has stopped yet, and the next will. Ctrl-C ends the program]\n");
  }
}

}  // namespace margay::tools::debug
