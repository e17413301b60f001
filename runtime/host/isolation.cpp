#include "runtime/host/isolation.h"

// Null unless the program has ThreadSanitizer.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesBegin(const char*, int);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesEnd(const char*, int);
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void*);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void*);
}

namespace margay::runtime {
namespace {

constinit char published = 0;

bool hidesFromSanitizer() {
#ifdef __SANITIZE_THREAD__
  return false;
#else
  return &__tsan_acquire != nullptr;
#endif
}

}  // namespace

Isolation::Isolation() {
  if (hidesFromSanitizer()) AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
}

Isolation::~Isolation() {
  if (hidesFromSanitizer()) {
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    __tsan_acquire(&published);
  }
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
