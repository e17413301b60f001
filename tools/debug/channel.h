// What passes between the debugger's prompt, in the margay command, and its agent in the program.
#pragma once

#include <atomic>

#include "tools/debug/breakpoints.h"

namespace margay::tools::debug {

/// From the prompt. The first, which answers a connection, has only the table.
struct Request {
  std::string command;  ///< Its full name.
  std::string arguments;
  Breakpoints breakpoints;

  void fields(auto& visit) { visit(command, arguments, breakpoints); }
};

struct Reply {
  std::string text;
  std::string error;
  bool stopped = false;  ///< Whether the agent now waits for a request.
  Breakpoints breakpoints;
  std::vector<std::string> names;  ///< For completion; empty if they are as before.

  void fields(auto& visit) { visit(text, error, stopped, breakpoints, names); }
};

/// One end of a local socket. Members throw std::system_error.
class Channel {
 public:
  static Channel listen(const std::string& folder);
  static Channel connect(const std::string& folder);
  Channel accept() const;
  Channel(Channel&& other) noexcept;
  ~Channel();

  int descriptor() const { return descriptor_; }
  /// What is sent to an end that has gone is lost.
  void send(const std::string& message) const;
  /// Nothing once the other end has gone.
  std::optional<std::string> receive() const;

 private:
  explicit Channel(int descriptor);

  int descriptor_;
};

/// The flag that Ctrl-C sets, in a page that both processes share until they end.
std::atomic<bool>& interruptFlag(const std::string& folder);

}  // namespace margay::tools::debug
