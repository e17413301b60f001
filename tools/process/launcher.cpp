#include "tools/process/launcher.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <vector>

#include "tools/process/child.h"
#include "tools/process/failure.h"
#include "tools/process/link_folder.h"

namespace margay::tools {
namespace {

namespace fs = std::filesystem;

fs::path privateFolder() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/margay";
}

fs::path required(const fs::path& library) {
  if (fs::exists(library)) return library;
  throw Failure(Failure::Status::Internal, library.string() + " is missing",
                "Keep the lib folder beside the bin folder.");
}

enum class End { First, Last };

void addToList(const char* variable, const std::string& item, End end) {
  std::string list = item;
  if (const char* old = std::getenv(variable); old != nullptr && *old != '\0') {
    list = end == End::First ? item + ':' + old : old + (':' + item);
  }
  setenv(variable, list.c_str(), 1);
}

void preload(const fs::path& library) {
  // A wheel has this list in place of the links.
  if (const fs::path names = privateFolder() / "links.txt"; fs::exists(names)) {
    const fs::path links = linkFolder(library, names);
    addToList("LD_LIBRARY_PATH", links, End::First);
    setenv("MARGAY_SONAMES", (links / kSonamesFile).c_str(), 1);
  }
  addToList("LD_LIBRARY_PATH", privateFolder(), End::First);
  // LD_PRELOAD is split at spaces, but the library path is not, and it leads to the library too.
  const bool hasSpace = library.string().find(' ') != std::string::npos;
  // What the user preloads, such as a sanitizer or a tracer of CUDA calls, stays in front.
  addToList("LD_PRELOAD", hasSpace ? library.filename() : library, End::Last);
}

[[noreturn]] void failToExecute(const std::string& program, int error) {
  std::string message = fmt::format("cannot run '{}': {}", program, std::strerror(error));
  if (program.find('/') == std::string::npos && access(program.c_str(), X_OK) == 0) {
    message += fmt::format("\n  For the one in this folder, write ./{}", program);
  }
  throw Failure(error == ENOENT ? Failure::Status::NotFound : Failure::Status::CannotExecute,
                message);
}

}  // namespace

std::string findLibrary() {
  const fs::path usual = privateFolder().parent_path() / "libmargay.so";
  // Under /usr it has only its private name, which ldconfig does not see.
  const fs::path hidden = privateFolder() / usual.filename();
  const fs::path library = !fs::exists(usual) && fs::exists(hidden) ? hidden : required(usual);
  if (library.string().find_first_of(":;") != std::string::npos) {
    throw Failure(Failure::Status::Internal,
                  "the loader cannot take a path with ':' or ';': " + library.string(),
                  "Move Margay to another folder.");
  }
  return library;
}

std::string findToolLibrary() { return required(privateFolder() / "libmargay_tools.so"); }

void executeUnderMargay(std::span<const std::string> command) {
  preload(findLibrary());
  // With no PATH, the default one would be lost.
  if (std::getenv("PATH") != nullptr) addToList("PATH", privateFolder() / "bin", End::First);
  // JAX would take three quarters of each device at its start, and the devices share one memory.
  setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false", 0);
  // JAX would go on with the CPU if it was built with newer libraries than Margay's stand for.
  setenv("JAX_SKIP_CUDA_CONSTRAINTS_CHECK", "1", 0);
  std::vector<char*> terminated;
  for (const std::string& word : command) terminated.push_back(const_cast<char*>(word.c_str()));
  terminated.push_back(nullptr);
  execvp(terminated.front(), terminated.data());
  const int error = errno;
  failToExecute(command.front(), error);
}

int runUnderMargay(std::span<const std::string> command, const std::function<void()>& look) {
  constexpr timespec kPeriod{0, 200'000'000};
  sigset_t awaited, before;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&awaited, number);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const auto inherited = std::signal(SIGCHLD, SIG_DFL);
  const pid_t program = startChild([&]() -> int {
    std::signal(SIGCHLD, inherited);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    executeUnderMargay(command);
  });
  int status = 0;
  while (waitpid(program, &status, WNOHANG) == 0) {
    look();
    siginfo_t signal{};
    const int number = sigtimedwait(&awaited, &signal, &kPeriod);
    // The terminal has sent its own to the program too.
    if (number > 0 && number != SIGCHLD && signal.si_code != SI_KERNEL) kill(program, number);
  }
  return exitStatusOf(status);
}

}  // namespace margay::tools
