// `margay diff`: compares two builds of a kernel.
#include <fmt/core.h>

#include <algorithm>

#include "emulator/binary/input_file.h"
#include "tools/cli/flag_values.h"
#include "tools/diff/comparison.h"
#include "tools/text/printable.h"

namespace margay::tools {
namespace {

using diff::Build;

constexpr const char* kUsage = "margay diff [--sass|--ptx] [--arch sm_NN] [--kernel NAME]... A B";
constexpr const char* kHelp =
    R"(Each file is a program, a library, an object, a fatbin, a cubin or PTX.

  --sass, --ptx  The code to compare. By default machine code, if both files have it
  --arch sm_NN   Only code for this architecture. By default the newest that both have
  --kernel NAME  Only this kernel. A second names the one in B
)";

[[noreturn]] void refuse(std::string_view problem) {
  throw Failure(Failure::Status::Usage, fmt::format("{}\n  Usage: {}", problem, kUsage));
}

class Side {
 public:
  Side(const std::string& path, const dump::Filter& filter)
      : bytes_(readCodeFile(path, dump::kMaxFileBytes)) {
    session.path = path;
    try {
      images = findImages(bytes_, filter);
    } catch (const CodeError& error) {
      fail(error.what());
    }
    if (images.empty()) fail("it holds no such device code");
  }
  Side(const Side&) = delete;

  /// The kernels of the images that are in the same format as one.
  std::vector<Build> builds(const dump::Image& like) try {
    std::vector<Build> all;
    for (const dump::Image& image : images) {
      if (image.isa != like.isa || image.architecture != like.architecture) continue;
      std::map<std::string, dump::Resources, std::less<>> used;
      forEachResources(session, image,
                       [&](std::string_view name, const dump::Resources& resources) {
                         used.emplace(name, resources);
                       });
      for (dump::Code& code :
           listImage(image, [&](std::string_view name) { return session.wants(name); })) {
        const auto found = used.find(code.name);
        if (!code.kernel) continue;
        reportUnknownWords(code);
        all.push_back({session.path, {image.isa, image.architecture}, std::move(code)});
        if (found != used.end()) all.back().resources = found->second;
      }
    }
    if (all.empty())
      fail(session.kernel ? fmt::format("it has no kernel '{}'", *session.kernel)
                          : "it has no kernel");
    return all;
  } catch (const CodeError& error) {
    fail(error.what());
  }

  dump::Session session;
  std::vector<dump::Image> images;

 private:
  void reportUnknownWords(const dump::Code& code) {
    const auto unknown =
        std::ranges::find(code.statements, dump::kUnknownWord, &dump::Statement::text);
    if (unknown == code.statements.end()) return;
    session.report(
        {CodeError::Kind::Unsupported, fmt::format("{}: the word at 0x{:04x} is not known",
                                                   displayName(code.name), unknown->position)});
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw Failure(Failure::Status::Usage, fmt::format("{}: {}", session.path, printable(problem)));
  }

  const std::string bytes_;
};

/// The two images that are most alike, and then the newest machine code.
std::pair<const dump::Image*, const dump::Image*> chooseImages(const Side& a, const Side& b) {
  const auto rank = [](const dump::Image& x, const dump::Image& y) {
    return std::tuple(x.isa == y.isa, x.isa, x.architecture == y.architecture,
                      x.architecture + y.architecture);
  };
  std::pair best{&a.images.front(), &b.images.front()};
  for (const dump::Image& x : a.images) {
    for (const dump::Image& y : b.images) {
      if (rank(x, y) > rank(*best.first, *best.second)) best = {&x, &y};
    }
  }
  return best;
}

/// CUDA mangles a name that OpenCL leaves as it is.
std::string plainName(const Build& build) {
  const std::string name = displayName(build.code.name);
  return name.substr(0, name.rfind('('));
}

void compare(const std::vector<Build>& left, std::vector<Build> right) {
  if (left.size() == 1 && right.size() == 1) return printComparison(left[0], right[0]);
  for (const Build& a : left) {
    const auto sameName = [](const Build& build) {
      return [&](const Build& other) { return other.code.name == build.code.name; };
    };
    auto b = std::ranges::find_if(right, sameName(a));
    if (b == right.end()) {
      b = std::ranges::find_if(right, [&](const Build& other) {
        return plainName(other) == plainName(a) && std::ranges::none_of(left, sameName(other));
      });
    }
    if (b == right.end()) {
      fmt::print("Only in A: {}\n", displayName(a.code.name));
      continue;
    }
    printComparison(a, *b);
    fmt::print("\n");
    right.erase(b);
  }
  for (const Build& b : right) fmt::print("Only in B: {}\n", displayName(b.code.name));
}

int run(Arguments arguments) {
  dump::Filter filter;
  std::vector<std::string> paths, kernels;
  for (bool options = true; !arguments.empty();) {
    const std::string_view argument = arguments.front();
    const std::string_view flag = options ? argument.substr(0, argument.find('=')) : "";
    if (flag == "--kernel") {
      kernels.push_back(takeValue(arguments, "NAME"));
      if (kernels.back().empty()) refuse("--kernel needs a name");
    } else if (flag == "--arch") {
      filter.architecture = takeArchitecture(arguments);
    } else if (flag == "--help" || flag == "-h") {
      fmt::print("Usage: {}\n\n{}. {}", kUsage, kDiffCommand.summary, kHelp);
      return 0;
    } else {
      arguments = arguments.subspan(1);
      if (flag == "--ptx" || flag == "--sass") {
        filter.isa = runtime::parseIsa(flag.substr(2));
      } else if (flag == "--") {
        options = false;
      } else if (flag.starts_with('-') && flag != "-") {
        refuse(fmt::format("unknown option '{}'", argument));
      } else {
        paths.emplace_back(argument);
      }
    }
  }
  if (paths.size() != 2 || kernels.size() > 2)
    refuse("diff takes two files, and at most two kernels");
  Side a(paths[0], filter), b(paths[1], filter);
  if (!kernels.empty()) {
    a.session.kernel = kernels.front();
    b.session.kernel = kernels.back();
  }
  const auto [left, right] = chooseImages(a, b);
  compare(a.builds(*left), b.builds(*right));
  if (std::fflush(stdout) != 0) throw Failure(Failure::Status::Internal, "cannot write the output");
  return a.session.failed || b.session.failed ? 1 : 0;
}

}  // namespace

constinit const Command kDiffCommand{"diff", "Compare two builds of a kernel", run};

}  // namespace margay::tools
