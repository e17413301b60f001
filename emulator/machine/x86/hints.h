// Instructions that compute nothing, but tell the processor or a tool what the code is doing.
#pragma once

#include <array>

#include "emulator/base/scalars.h"

namespace margay::machine {

/// One turn of a spinning wait.
inline void spinPause() { __builtin_ia32_pause(); }

/// Asks something of Valgrind, by the instructions that it watches for. Elsewhere they do nothing.
inline u64 askValgrind(u64 request, u64 first, u64 second = 0) {
  const std::array<u64, 6> words{request, first, second};
  u64 answer = 0;
  asm volatile("rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi; rol $51, %%rdi; xchg %%rbx, %%rbx"
               : "+d"(answer)
               : "a"(words.data())
               : "cc", "memory");
  return answer;
}

}  // namespace margay::machine
