#include "runtime/host/isolation.h"

#include <xmmintrin.h>

#include <cfenv>

#include "emulator/machine/x86/float_mode.h"

// Null unless the program has ThreadSanitizer.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesBegin(const char*, int);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesEnd(const char*, int);
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void*);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void*);
}

namespace margay::runtime {
namespace {

constexpr u32 kFlags = 0x3f;
/// The x87 unit has a mode of its own, from which `strtod` and `printf` take their rounding.
/// Nothing here computes with it, so its flags need no watching.
constexpr u16 kDefaultX87Control = 0x37f;

constinit char published = 0;

bool hidesFromSanitizer() {
#ifdef __SANITIZE_THREAD__
  return false;
#else
  return &__tsan_acquire != nullptr;
#endif
}

u16 x87Control() {
  u16 word = 0;
  asm volatile("fnstcw %0" : "=m"(word));
  return word;
}

/// Returns the flags that it had. `fldcw` would trap on an exception that is flagged and not
/// masked.
u16 exchangeX87(u16 control, u16 flags) {
  std::fenv_t state;
  asm volatile("fnstenv %0" : "=m"(state));
  const auto before = static_cast<u16>(state.__status_word & kFlags);
  state.__control_word = control;
  state.__status_word = static_cast<u16>((state.__status_word & ~kFlags) | flags);
  asm volatile("fldenv %0" : : "m"(state));
  return before;
}

}  // namespace

Isolation::Isolation() : sse_(_mm_getcsr()), x87Control_(x87Control()) {
  if ((sse_ & ~kFlags) != machine::floatMode()) _mm_setcsr(machine::floatMode());
  if (x87Control_ != kDefaultX87Control) x87Flags_ = exchangeX87(kDefaultX87Control, 0);
  if (hidesFromSanitizer()) AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
}

Isolation::~Isolation() {
  if (hidesFromSanitizer()) {
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    __tsan_acquire(&published);
  }
  if (x87Control_ != kDefaultX87Control) exchangeX87(x87Control_, x87Flags_);
  if (sse_ != _mm_getcsr()) _mm_setcsr(sse_);
}

void Isolation::publish() {
  if (hidesFromSanitizer()) __tsan_release(&published);
}

BlockedSignals::BlockedSignals() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
    sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before_);
}

BlockedSignals::~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

}  // namespace margay::runtime
