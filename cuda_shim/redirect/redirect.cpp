#include "cuda_shim/redirect/redirect.h"

#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <cstdio>

#include "cuda_shim/redirect/patch.h"
#include "cuda_shim/redirect/static_libraries.h"
#include "finders/entry_sites.h"
#include "finders/mapping.h"
#include "finders/nvidia_libraries.h"

namespace margay::shim {
namespace {

using finders::EntrySites;
using finders::LoadedObject;

constexpr const char* kNotPreloaded =
    "  Margay was not preloaded; something may have cleared LD_PRELOAD.\n"
    "  Start the program directly with margay run.";
constexpr const char* kNoHook =
    "  It was loaded without start-up files, so it ran before Margay could see it.\n"
    "  Link it without -nostartfiles, or with -cudart shared.";
constexpr const char* kStripped =
    "  It is stripped, and no installed toolkit has the libcudart_static.a that it was built "
    "with.\n"
    "  Name that toolkit's folder in MARGAY_TOOLKITS, or use a build that is not stripped or that\n"
    "  has -cudart shared.";
constexpr const char* kOtherVersion =
    "  Its runtime is not CUDA 11.8, 12 or 13.\n"
    "  Rebuild it with one of those.";
constexpr const char* kUnwritable =
    "  Its code could not be patched in memory.\n"
    "  Rebuild it with -cudart shared.";
constexpr const char* kUnrecognised =
    "  Its runtime was not recognised when it was loaded.\n"
    "  Rebuild it with -cudart shared.";

/// What became of an object with a runtime. Another object may come to lie at its address.
struct Outcome {
  const void* object = nullptr;
  const char* problem = nullptr;
  int version = 0;  ///< That of a stripped runtime which was not reached, if it could be asked.
  Jump witness;     ///< One of the jumps, if there was no problem.
};

/// The latest outcomes. An older one is missed only for the wording of a message.
constinit std::array<Outcome, 256> outcomes{};
constinit std::atomic<size_t> outcomeCount = 0;
constinit std::atomic<u64> objectsSeen = 0;
constinit thread_local bool probing = false;

bool isMargay(const LoadedObject& object) { return !object.segmentAround(&outcomes).empty(); }

bool isRedirected(const LoadedObject& object) {
  return std::ranges::any_of(outcomes, [&](const Outcome& outcome) {
    return outcome.witness.from != nullptr && hasJump(object, outcome.witness);
  });
}

bool holdsRuntime(const LoadedObject& object) {
  return !isMargay(object) && hasRuntimeText(object);
}

/// If not, a runtime that is already running has loaded Margay as its driver.
bool isPreloaded() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  const bool found = dlsym(program, "margay_runtime_functions") != nullptr;
  dlclose(program);
  return found;
}

int askVersion(const u8* entry) {
  auto* getVersion = reinterpret_cast<int (*)(int*)>(const_cast<u8*>(entry));
  int version = 0;
  probing = true;
  getVersion(&version);
  probing = false;
  return version;
}

int versionOf(const EntrySites& sites) {
  // CUDA 11 tells its version only to a working driver, but no other has both of these.
  if (sites.has("cudaBindTexture") && sites.has("cudaGetDriverEntryPoint")) return 11080;
  return askVersion(sites.addresses[EntrySites::kVersionEntry]);
}

/// NVIDIA's wheels have had the archive since CUDA 12.9.
const char* adviceForStripped(int version) {
  static constinit std::array<char, 512> text{};
  const int major = version / 1000, minor = version % 1000 / 10;
  const char* package = version >= 13000   ? "wheel nvidia-cuda-runtime"
                        : version >= 12090 ? "wheel nvidia-cuda-runtime-cu12"
                                           : "conda package cuda-cudart-static";
  std::snprintf(text.data(), text.size(),
                "%s\n  Its runtime is CUDA %d.%d, whose archive is in the %s==%d.%d.*", kStripped,
                major, minor, package, major, minor);
  return text.data();
}

Outcome redirect(const LoadedObject& object, bool atStartUp, Replacement replacement) {
  if (!isPreloaded()) return {.problem = kNotPreloaded};
  if (!atStartUp && !object.mentions("__gmon_start__")) return {.problem = kNoHook};
  const finders::Mapping mapping(object.path());
  const finders::ElfFile file(mapping.bytes());
  const auto [sites, way, getVersion] = findEntrySites(object, file);
  if (!sites.usable())
    return {.problem = kStripped, .version = getVersion != nullptr ? askVersion(getVersion) : 0};
  const int version = versionOf(sites);
  if (replacement(EntrySites::kVersionEntry, version) == nullptr) return {.problem = kOtherVersion};

  std::array<Jump, finders::kRuntimeNames.size()> jumps;
  size_t count = 0;
  for (size_t entry = 0; entry < jumps.size(); ++entry) {
    if (const u8* site = sites.addresses[entry])
      jumps[count++] = {site, replacement(entry, version)};
  }
  if (!writeJumps(object, {jumps.data(), count})) return {.problem = kUnwritable};
  redirectLibraries(object, file, version / 1000);
  return {.witness = jumps.front()};
}

/// Only NVIDIA's libraries ask a shared runtime for the driver's private tables.
void redirectBesideSharedRuntime(const LoadedObject& object) {
  if (!object.mentions("cudaGetExportTable") || isMargay(object)) return;
  for (const auto& [soname, major] : {std::pair{"libcudart.so.12", 12}, {"libcudart.so.13", 13}}) {
    if (object.mentions(soname))
      redirectLibraries(object, finders::ElfFile(finders::Mapping(object.path()).bytes()), major);
  }
}

}  // namespace

void redirectNewObjects(Replacement replacement) {
  const int savedErrno = errno;
  const LoadedObject::Census census = LoadedObject::census();
  const u64 seen = objectsSeen.exchange(census.everLoaded);
  // New objects come last. If some have been unloaded again, old ones are looked at in their place.
  const size_t first = census.present - std::min<u64>(census.everLoaded - seen, census.present);
  for (size_t index = first; index < census.present; ++index) {
    const std::optional<LoadedObject> object = LoadedObject::at(index);
    // Left alone, NVIDIA's libraries fail at their first call and are named, not halfway and mute.
    if (!object || finders::isNvidiaLibrary(object->name())) continue;
    if (!mayHoldRuntime(*object) || !holdsRuntime(*object)) {
      redirectBesideSharedRuntime(*object);
      continue;
    }
    if (isRedirected(*object)) continue;
    Outcome outcome = redirect(*object, seen == 0, replacement);
    outcome.object = object->segments().data();
    outcomes[outcomeCount++ % outcomes.size()] = outcome;
  }
  errno = savedErrno;
}

const char* whyUnreached(const LoadedObject& object) {
  if (isRedirected(object) || !holdsRuntime(object)) return nullptr;
  const char* problem = kUnrecognised;
  for (const Outcome& outcome : outcomes) {
    if (outcome.object == object.segments().data() && outcome.problem != nullptr) {
      problem = outcome.version != 0 ? adviceForStripped(outcome.version) : outcome.problem;
    }
  }
  return problem;
}

bool probingRuntime() { return probing; }

}  // namespace margay::shim
