#include "cuda_shim/exports/driver_lookup.h"

#include <algorithm>
#include <string_view>

#include "cuda_shim/redirect/redirect.h"

namespace margay::shim {
namespace symbols {

// Only their addresses matter here. The labels keep these declarations apart from the definitions.
#define MARGAY_DRIVER_NAME(name, since) [[gnu::visibility("default")]] void name() asm(#name);
#include "cuda_shim/exports/driver_names.inc"
#undef MARGAY_DRIVER_NAME

}  // namespace symbols

namespace {

constexpr u64 kLookupPerThread = 2;

struct Symbol {
  std::string_view name;
  int since;
  void (*address)();

  constexpr bool isPerThread() const { return name.ends_with("_ptsz") || name.ends_with("_ptds"); }
  constexpr bool isFormOf(std::string_view base) const {
    return since != 0 && name.substr(0, name.find('_')) == base;
  }
};

constexpr Symbol kSymbols[] = {
#define MARGAY_DRIVER_NAME(name, since) {{#name, sizeof #name - 1}, since, symbols::name},
#include "cuda_shim/exports/driver_names.inc"
#undef MARGAY_DRIVER_NAME
};

/// The newest form that a version has. Most calls have no per-thread forms.
LookupOutcome lookUp(std::string_view base, int version, bool perThread, void** function) {
  const Symbol* first = std::ranges::lower_bound(kSymbols, base, {}, &Symbol::name);
  const std::span candidates(first, std::find_if(first, std::end(kSymbols), [&](const Symbol& s) {
                               return !s.name.starts_with(base);
                             }));
  perThread = perThread && std::ranges::any_of(candidates, [&](const Symbol& symbol) {
                return symbol.isFormOf(base) && symbol.isPerThread();
              });
  LookupOutcome outcome = LookupOutcome::NoSuchSymbol;
  *function = nullptr;
  for (const Symbol& symbol : candidates) {
    if (!symbol.isFormOf(base) || symbol.isPerThread() != perThread) continue;
    // The names are sorted, so newer forms come later.
    if (symbol.since <= version) *function = reinterpret_cast<void*>(symbol.address);
    outcome = *function != nullptr ? LookupOutcome::Found : LookupOutcome::VersionTooOld;
  }
  return outcome;
}

}  // namespace

Status getProcAddress(const char* symbol, void** function, int version, u64 flags,
                      LookupOutcome* outcome) noexcept {
  if (symbol == nullptr || function == nullptr || version > kDriverVersion ||
      flags > kLookupPerThread)
    return Status::InvalidValue;
  // A runtime that is being asked its version must not start the emulator.
  if (probingRuntime()) {
    *function = nullptr;
    return Status::NotSupported;
  }
  const LookupOutcome found = lookUp(symbol, version, flags == kLookupPerThread, function);
  if (outcome != nullptr) *outcome = found;
  return Status::Success;
}

Status getProcAddress11(const char* symbol, void** function, int version, u64 flags) noexcept {
  const Status status = getProcAddress(symbol, function, version, flags, nullptr);
  return status == Status::Success && *function == nullptr ? Status::SymbolNotFound : status;
}

// Programs call what they get without cuInit, so this starts the driver.
void findDriverEntryPoint(const char* symbol, void** function, int version, u64 flags,
                          LookupOutcome* outcome, bool perThread) {
  runtime::processSystem();
  if (flags == 0 && perThread) flags = kLookupPerThread;
  const Status status = getProcAddress(symbol, function, version, flags, outcome);
  require(status == Status::Success, status);
}

}  // namespace margay::shim
