#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "emulator/base/text.h"
#include "emulator/binary/cubin.h"
#include "emulator/binary/input_file.h"
#include "finders/nvidia_libraries.h"
#include "runtime/host/descriptor.h"
#include "tools/doctor/examinations.h"
#include "tools/doctor/loaded_files.h"
#include "tools/doctor/mapped_elf.h"
#include "tools/process/child.h"
#include "tools/process/failure.h"
#include "tools/process/launcher.h"
#include "tools/text/printable.h"

namespace margay::tools::doctor {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLoader = "/lib64/ld-linux-x86-64.so.2";
constexpr size_t kMaxListingBytes = 16 << 20;
constexpr const char* kLater =
    "what it starts or loads later is reached then; to examine that, give its arguments after --";

/// A file in this folder, or else a program on the PATH.
std::string findFile(const std::string& name) {
  std::error_code error;
  const char* variable = std::getenv("PATH");
  std::istringstream folders(variable != nullptr && name.find('/') == name.npos ? variable : "");
  std::string path = name;
  for (std::string folder; !fs::is_regular_file(path, error) && std::getline(folders, folder, ':');)
    path = fs::path(folder) / name;
  if (!fs::is_regular_file(path, error) || access(path.c_str(), R_OK) != 0) {
    const char* why = !fs::exists(name, error)           ? "there is no such file"
                      : fs::is_regular_file(name, error) ? "it cannot be read"
                                                         : "it is not a regular file";
    failUsage(fmt::format("cannot examine '{}': {}", printable(name), why));
  }
  return path;
}

struct Needed {
  std::string name;
  std::optional<std::string> path;
};

/// Asks the system's loader, as ldd does, in the environment that `margay run` would give.
std::vector<Needed> neededLibraries(const std::string& path) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  const runtime::Descriptor reading(ends[0]);
  const pid_t child = startChild([&]() -> int {
    dup2(ends[1], STDOUT_FILENO);
    setenv("LD_TRACE_LOADED_OBJECTS", "1", 1);
    executeUnderMargay(std::array<std::string, 2>{kLoader, fs::canonical(path)});
  });
  close(ends[1]);
  std::istringstream lines(
      readInputFile(fmt::format("/dev/fd/{}", reading.get()), kMaxListingBytes));
  waitpid(child, nullptr, 0);
  std::vector<Needed> needed;
  for (std::string line; std::getline(lines, line);) {
    line = trim(line.substr(0, line.rfind(" (0x")));
    const size_t arrow = line.find(" => ");
    const std::string found = arrow != std::string::npos ? line.substr(arrow + 4) : line;
    if (found == "not found") needed.push_back({line.substr(0, arrow)});
    if (found.find('/') != std::string::npos) needed.push_back({line.substr(0, arrow), found});
  }
  return needed;
}

std::string_view textOf(const finders::Mapping& file) { return finders::asText(file.bytes()); }

bool isMargays(const std::string& library) {
  std::error_code error;
  const fs::path own = fs::canonical(findLibrary(), error), path = fs::canonical(library, error);
  return path == own || path.parent_path() == own.parent_path() / "margay" ||
         (own.parent_path().filename() == "margay" && path.parent_path() == own.parent_path());
}

void examineObject(const MappedElf& elf, const std::string& path, const runtime::Options& options,
                   Depth depth, Findings& findings) {
  examineCalls(elf, findings);
  examineLibraryCalls(elf, findings);
  if (elf.file().findSection(".nv_fatbin"))
    examineDeviceCode(textOf(finders::Mapping(path.c_str())), options, depth, findings);
}

void examineLibraries(const std::vector<Needed>& libraries, const runtime::Options& options,
                      Depth depth, Findings& findings) {
  std::vector<std::string> others;
  std::set<std::string_view> titles;
  for (const auto& [name, found] : libraries) {
    if (const char* title = finders::unsupportedLibrary(name)) {
      if (!titles.insert(title).second) continue;
      findings.problem(fmt::format("it needs {} ({}), which is not supported", title, name),
                       "Use a build without it.");
    } else if (!found) {
      findings.problem(fmt::format("it needs {}, which the loader cannot find", name),
                       name.starts_with("libcudart") ? "Rebuild it with CUDA 11.8, 12 or 13."
                                                     : "Put its folder on LD_LIBRARY_PATH.");
    } else if (!finders::isNvidiaLibrary(name.c_str()) && !isMargays(*found)) {
      others.push_back(*found);
    }
  }
  for (const std::string& library : others) {
    findings.subject(library);
    try {
      examineObject(MappedElf(library), library, options, depth, findings);
    } catch (const std::runtime_error& error) {
      findings.problem(error.what());
    }
  }
}

/// Returns false if the loader will not preload anything into it.
bool examineLoading(const MappedElf& elf, const std::string& path, Findings& findings) {
  // A shared library names no loader, but it needs others.
  if (!elf.has(PT_INTERP) && !elf.object().mentions("libc.so.6") && elf.imports().size() <= 1) {
    findings.problem("it is fully static, so nothing can be preloaded into it",
                     "Link it without -static.");
    return false;
  }
  if ((fs::status(path).permissions() & (fs::perms::set_uid | fs::perms::set_gid)) !=
      fs::perms::none) {
    findings.problem("it is setuid or setgid, so the loader ignores LD_PRELOAD for other users",
                     "Use a copy without those bits.");
  }
  return true;
}

/// For a program such as Python, which loads its CUDA code while it runs. `why` says so.
void examineRun(std::span<const std::string> command, const std::string& path, const char* why,
                const runtime::Options& options, Findings& findings) {
  findings.subject(path);
  if (command.size() == 1) return findings.fact("reached:", fmt::format("{}: {}", why, kLater));
  findings.fact("reached:", fmt::format("{}, so it is run to see what it loads", why));
  const LoadedFiles loaded = runAndListFiles(command);
  if (loaded.exitStatus != 0)
    findings.problem(fmt::format("it ended with status {}", loaded.exitStatus));
  std::vector<Needed> libraries;
  for (const fs::path file : loaded.paths) {
    std::error_code error;
    if (fs::exists(file, error)) {
      libraries.push_back({file.filename(), file});
    } else {
      findings.fact("unread:", fmt::format("{} has gone since it was loaded", file.string()));
    }
  }
  const size_t before = findings.count();
  examineLibraries(libraries, options, Depth::NewForms, findings);
  if (findings.count() != before) return;
  findings.subject("");
  findings.fact("loaded:", fmt::format("{} libraries, none of which uses CUDA", libraries.size()));
}

}  // namespace

void examineProgram(std::span<const std::string> command, const runtime::Options& options,
                    Findings& findings) {
  const std::string path = findFile(command.front());
  const finders::Mapping file(path.c_str());
  const std::string_view text = textOf(file);
  findings.subject(path);
  const size_t before = findings.count();
  if (text.starts_with("#!")) return examineRun(command, path, "it is a script", options, findings);

  const auto header = finders::element<Elf64_Ehdr>(file.bytes(), 0);
  if (!text.starts_with(ELFMAG) || header.e_type == ET_REL ||
      cubin::isCubin(std::as_bytes(file.bytes()))) {
    examineDeviceCode(text, options, Depth::EveryKernel, findings);
    if (findings.count() == before) findings.fact("images:", "none");
    return;
  }
  try {
    const MappedElf elf(path);
    if (!examineLoading(elf, path, findings)) return;
    examineObject(elf, path, options, Depth::EveryKernel, findings);
    examineLibraries(neededLibraries(path), options, Depth::EveryKernel, findings);
  } catch (const std::runtime_error& error) {
    findings.problem(error.what());
  }
  if (findings.count() == before)
    examineRun(command, path, "neither it nor its libraries use CUDA", options, findings);
}

}  // namespace margay::tools::doctor
