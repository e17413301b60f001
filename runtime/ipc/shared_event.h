// The state of an event that several processes use, in a page that all of them map.
#pragma once

#include "runtime/host/mapping.h"
#include "runtime/ipc/shared_file.h"

namespace margay::runtime {

/// Recordings are numbered from 1. Any thread of any process may call any member.
class SharedEvent {
 public:
  SharedEvent();
  /// Opens another process's event. Throws Error.
  explicit SharedEvent(const IpcHandle& handle);

  IpcHandle handle() const;

  u64 begin();
  void complete(u64 recording);
  u64 latest() const { return state().latest; }
  /// Whether it has completed, or never will because its process has ended.
  bool isOver(u64 recording) const;

 private:
  struct State {
    std::atomic<u64> latest, completed;
    std::atomic<int> recorder;
  };

  State& state() const { return *reinterpret_cast<State*>(pages_.data()); }

  const Mapping pages_;
};

}  // namespace margay::runtime
