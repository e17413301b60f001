// What the checker in a program tells the margay command.
#pragma once

#include <string>
#include <vector>

#include "emulator/base/scalars.h"

namespace margay::tools::check {

// The command sets these for the program.
inline constexpr const char* kToolsVariable = "MARGAY_CHECK_TOOLS";    ///< A sum of `Tool`s.
inline constexpr const char* kShadowVariable = "MARGAY_CHECK_SHADOW";  ///< Bytes; 0 for no limit.

enum Tool : u32 { kMemcheck = 1, kInitcheck = 2, kRacecheck = 4, kSynccheck = 8, kLeaks = 16 };

struct ToolName {
  std::string_view name;
  Tool tool;
};

inline constexpr ToolName kTools[] = {{"memcheck", kMemcheck},
                                      {"initcheck", kInitcheck},
                                      {"racecheck", kRacecheck},
                                      {"synccheck", kSynccheck}};

enum class Kind : u8 {
  OutOfBounds,
  UseAfterFree,
  InvalidAddress,
  Misaligned,
  BadFree,
  Leak,
  KernelFault,
  UninitialisedRead,
  SharedRace,
  GlobalRace,
  MissingWait,
  MissingFence,
  DivergentBarrier,
  WrongMask,
  InactiveLane,
  Deadlock,
  Incomplete,  ///< No fault of the program's: a part of the run went unchecked.
};

struct KindInfo {
  std::string_view name, tool, meaning;
};

inline constexpr KindInfo kKinds[] = {
    {"out-of-bounds", "memcheck", "An access outside its allocation or variable"},
    {"use-after-free", "memcheck", "An access to memory that has been freed"},
    {"invalid-address", "memcheck", "An access that is near no allocation"},
    {"misaligned", "memcheck", "An address that is not a multiple of the access's size"},
    {"bad-free", "memcheck", "A free of something that is not a live allocation"},
    {"leak", "memcheck", "An allocation that was never freed"},
    {"kernel-fault", "memcheck", "Another fault that ended a kernel"},
    {"uninitialised-read", "initcheck", "A read of memory that nothing wrote"},
    {"shared-race", "racecheck", "Unordered accesses to shared memory, one of them a write"},
    {"global-race", "racecheck", "Unordered accesses to global memory, one of them a write"},
    {"missing-wait", "racecheck",
     "Work in the background that a thread needs and has not waited for"},
    {"missing-fence", "racecheck",
     "A write that a bulk copy or a product reads with no proxy fence"},
    {"divergent-barrier", "synccheck", "A barrier that only some of a block's threads reach"},
    {"wrong-mask", "synccheck", "A warp's mask that does not match the lanes that use it"},
    {"inactive-lane", "synccheck", "A value shuffled from a lane that took no part"},
    {"deadlock", "synccheck", "Threads that wait for each other for ever"},
    {"incomplete", "margay", "A part of the run was not checked"},
};

constexpr const KindInfo& infoOf(Kind kind) { return kKinds[static_cast<u8>(kind)]; }

struct SourceLine {
  std::string file;
  u32 line = 0;

  void fields(auto& visit) { visit(file, line); }
};

/// A return address in the host's code.
struct HostFrame {
  std::string object;
  u64 offset = 0;

  void fields(auto& visit) { visit(object, offset); }
};

/// Something that a thread or the host did.
struct Event {
  enum class Role : u8 { Access, Allocation, Free };

  Role role = Role::Access;
  std::string action;    ///< Completes a sentence that starts with who did it.
  std::string function;  ///< A kernel's mangled name. The command fills it in for the host.
  bool onDevice = false;
  Dim3 thread, block;
  std::string instruction;
  std::string position;           ///< Of the instruction, for code without line tables.
  std::vector<SourceLine> lines;  ///< The line, then the calls that led to it.
  std::vector<HostFrame> calls;   ///< Likewise, on the host.

  void fields(auto& visit) {
    visit(role, action, function, onDevice, thread, block, instruction, position, lines, calls);
  }
};

/// The allocation or variable concerned.
struct Subject {
  std::string description;  ///< Empty if there is none.
  u64 base = 0, size = 0;
  u64 address = 0;  ///< The one that was used.

  void fields(auto& visit) { visit(description, base, size, address); }
};

struct Finding {
  Kind kind = Kind::Incomplete;
  std::string title;
  std::vector<Event> events;  ///< The one at fault is first.
  Subject subject;
  std::vector<std::string> notes;

  void fields(auto& visit) { visit(kind, title, events, subject, notes); }
};

inline constexpr const char* kLogExtension = ".log";

/// Each process appends these to a file of its own, each after its size as a u64.
struct Message {
  u32 number = 0;                ///< Of the finding, in that process.
  u64 count = 0;                 ///< How many more times it has happened.
  std::vector<Finding> finding;  ///< Only the first time.

  void fields(auto& visit) { visit(number, count, finding); }
};

}  // namespace margay::tools::check
