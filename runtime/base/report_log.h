// Keeps a copy of messages, for calls that also hand them to the program.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace margay::runtime {

/// While one lasts, it collects what its thread reports.
class ReportLog {
 public:
  ReportLog() : outer_(std::exchange(innermost_, this)) {}
  ~ReportLog() { innermost_ = outer_; }
  ReportLog(const ReportLog&) = delete;
  ReportLog& operator=(const ReportLog&) = delete;

  using Listener = void (*)(std::string_view message);
  /// If it is set, before the first report, it is given those of every thread.
  static inline constinit Listener listener = nullptr;

  const std::string& text() const { return text_; }
  static void add(const std::string& line) {
    if (innermost_ != nullptr) innermost_->text_ += line;
  }

 private:
  static inline constinit thread_local ReportLog* innermost_ = nullptr;

  ReportLog* const outer_;
  std::string text_;
};

}  // namespace margay::runtime
