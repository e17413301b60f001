// The symbols by which the loader and the C library hand control to Margay.
#include <dlfcn.h>

#include "cuda_shim/common/export.h"
#include "cuda_shim/exports/runtime_table.h"
#include "cuda_shim/redirect/patch.h"
#include "cuda_shim/redirect/redirect.h"

#ifdef __SANITIZE_ADDRESS__
extern "C" void __asan_init();
#endif

namespace margay::shim {
namespace {

/// It is also a constructor, since a program that defines __gmon_start__ itself hides Margay's.
[[gnu::constructor]] void redirect() { redirectNewObjects(runtimeFunction); }

/// The __gmon_start__ of a -pg program does its work once, so Margay can have the later calls.
void takeOverProfilerHook() {
  const auto* hook = static_cast<const u8*>(dlsym(RTLD_DEFAULT, "__gmon_start__"));
  const std::optional<finders::LoadedObject> program = finders::LoadedObject::at(0);
  Jump jump{hook, reinterpret_cast<const void*>(&redirect)};
  if (program) writeJumps(*program, {&jump, 1});
}

}  // namespace

/// Every object's _init calls this, if it is defined, before the object's constructors.
MARGAY_EXPORT void __gmon_start__() {
#ifdef __SANITIZE_ADDRESS__
  __asan_init();  // Margay's own constructors have not yet called it.
#endif
  redirect();
}

/// The __gmon_start__ of a -pg program calls this, before the first library's constructors.
MARGAY_EXPORT void __monstartup(unsigned long low, unsigned long high) {
  redirect();
  takeOverProfilerHook();
  reinterpret_cast<decltype(&__monstartup)>(dlsym(RTLD_NEXT, "__monstartup"))(low, high);
}

/// AddressSanitizer refuses to start behind a preloaded library unless it is told otherwise.
MARGAY_EXPORT const char* __asan_default_options() { return "verify_asan_link_order=0"; }

}  // namespace margay::shim
