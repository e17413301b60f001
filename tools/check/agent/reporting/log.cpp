#include "tools/check/agent/reporting/log.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "runtime/host/descriptor.h"
#include "tools/process/wire.h"
#include "tools/text/printable.h"

namespace margay::tools::check {

void Log::add(Kind kind, Key key, u64 count, const std::function<void(Finding&)>& describe) {
  std::unique_lock lock(mutex_);
  if (const auto known = known_.find({kind, key}); known != known_.end()) {
    if (known->second.unsent == 0) repeated_.push_back(&known->second);
    known->second.unsent += count;
    return;
  }
  if (known_.size() >= kMaxFindings && kind != Kind::Incomplete)
    return addIncomplete(fmt::format("only a process's first {} findings are kept", kMaxFindings));
  const auto number = static_cast<u32>(known_.size());
  known_.emplace(std::pair(kind, key), Folded{number});
  // Describing takes locks under which others report.
  lock.unlock();
  Finding finding{.kind = kind};
  describe(finding);
  lock.lock();
  send({number, count, {std::move(finding)}});
}

void Log::addIncomplete(const std::string& why) {
  add(Kind::Incomplete, {std::hash<std::string>{}(why)}, 1, [&](Finding& finding) {
    finding.title = "the check is incomplete";
    finding.notes = {why};
  });
}

void Log::flush() {
  const std::lock_guard lock(mutex_);
  for (Folded* folded : std::exchange(repeated_, {}))
    send({folded->number, std::exchange(folded->unsent, 0)});
}

/// The file is not kept open, since programs close descriptors that are not theirs.
void Log::send(Message message) {
  if (path_.empty()) {
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    path_ = fmt::format("{}/{}-{}{}", folder_, getpid(), now, kLogExtension);
  }
  const std::string body = wire::encode(message);
  u64 size = body.size();
  const std::string bytes = wire::encode(size) + body;
  const runtime::Descriptor file(
      open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes)) return;
  // Nothing else could keep the run from seeming clean.
  constexpr int kInternalFailure = 125;
  fmt::print(stderr,
             "margay: {}\n  The details cannot be written to {}, so the program ends here.\n",
             message.finding.empty() ? "a fault was repeated" : printable(message.finding[0].title),
             printable(path_));
  _exit(kInternalFailure);
}

}  // namespace margay::tools::check
