#include "tools/process/link_folder.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "tools/process/failure.h"

namespace margay::tools {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string_view why) {
  throw Failure(Failure::Status::Internal,
                fmt::format("cannot keep Margay's links in {}: {}", path.string(), why),
                "Set TMPDIR to another folder.");
}

/// The loader will search it, so nobody else may be able to write there.
void makeOwnFolder(const fs::path& folder) {
  if (folder.string().find_first_of(":;") != std::string::npos)
    refuse(folder, "the loader cannot take a path with ':' or ';'");
  struct stat status {};
  if ((mkdir(folder.c_str(), 0755) != 0 && errno != EEXIST) || lstat(folder.c_str(), &status) != 0)
    refuse(folder, std::strerror(errno));
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    refuse(folder, "it is not a folder that only this user can change");
}

void makeLink(const fs::path& target, const fs::path& link) {
  std::error_code error;
  fs::create_symlink(target, link, error);
  if (error && error != std::errc::file_exists) refuse(link.parent_path(), error.message());
  if (!fs::equivalent(link, target, error))
    refuse(link.parent_path(), link.filename().string() + " is another file");
}

}  // namespace

fs::path linkFolder(const fs::path& library, const fs::path& names) {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (error) refuse("TMPDIR", error.message());
  const fs::path own = fs::absolute(parent) /
                       fmt::format("margay-links-{}-{:x}", geteuid(), fs::hash_value(library));
  // The search path of kSonamesFile is ../margay.
  const fs::path folder = own / "margay";
  makeOwnFolder(own);
  makeOwnFolder(folder);
  std::ifstream list(names);
  if (!list) throw Failure(Failure::Status::Internal, "cannot read " + names.string());
  for (std::string name; std::getline(list, name);) makeLink(library, folder / name);
  makeLink(library.parent_path() / kSonamesFile, folder / kSonamesFile);
  return folder;
}

}  // namespace margay::tools
