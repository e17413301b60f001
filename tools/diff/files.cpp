#include "tools/diff/files.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/binary/input_file.h"
#include "tools/diff/comparison.h"
#include "tools/process/failure.h"
#include "tools/text/printable.h"

namespace margay::tools::diff {
namespace {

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
    failUsage(fmt::format("{}: {}", session.path, printable(problem)));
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

}  // namespace

bool compareFiles(const std::string& pathA, const std::string& pathB, const dump::Filter& filter,
                  std::span<const std::string> kernels) {
  Side a(pathA, filter), b(pathB, filter);
  if (!kernels.empty()) {
    a.session.kernel = kernels.front();
    b.session.kernel = kernels.back();
  }
  const auto [left, right] = chooseImages(a, b);
  compare(a.builds(*left), b.builds(*right));
  return !a.session.failed && !b.session.failed;
}

}  // namespace margay::tools::diff
