#include "tools/check/front/collector.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <utility>

#include "tools/process/wire.h"

namespace margay::tools::check {
namespace {

/// The same for findings of one kind at the same source lines, in whichever order a race ran.
std::string placeOf(const Finding& finding) {
  const bool race = finding.kind == Kind::SharedRace || finding.kind == Kind::GlobalRace;
  std::set<std::string> places;
  for (const Event& event : finding.events) {
    const SourceLine* own = ownLine(event);
    if (event.role != Event::Role::Access || (!race && !places.empty())) break;
    places.insert(own != nullptr ? fmt::format("{} {}:{}", event.function, own->file, own->line)
                                 : fmt::format("{} {}", event.function, event.position));
  }
  const std::string_view what = finding.kind == Kind::Incomplete
                                    ? std::string_view(finding.notes.at(0))
                                : finding.kind == Kind::Leak ? std::string_view()
                                                             : finding.title;
  return fmt::format("{} {} {}", infoOf(finding.kind).name, what, fmt::join(places, "\n"));
}

}  // namespace

void Collector::collect(bool last, const std::function<void(const Reported&)>& announce) {
  const size_t known = outcome_.findings.size();
  std::error_code error;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_, error)) {
    if (entry.path().extension() == kLogExtension) processes_[entry.path()];
  }
  bool whole = !error;
  for (auto& [path, process] : processes_) whole &= readOn(path, process);
  if (last && !whole) {
    Process own;
    take({0,
          1,
          {{Kind::Incomplete,
            "the check is incomplete",
            {},
            {},
            {"some findings were lost from " + folder_}}}},
         own);
  }
  for (const Reported& finding : std::span(outcome_.findings).subspan(known)) {
    if (!finding.suppressed) announce(finding);
  }
}

std::vector<const Reported*> Collector::takeRecent(const std::filesystem::path& folder) {
  std::set<size_t> recent;
  for (auto& [path, process] : processes_) {
    if (std::filesystem::path(path).parent_path() == folder)
      recent.merge(std::exchange(process.recent, {}));
  }
  std::vector<const Reported*> findings;
  findings.reserve(recent.size());
  for (const size_t index : recent) findings.push_back(&outcome_.findings[index]);
  return findings;
}

bool Collector::readOn(const std::string& path, Process& process) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(process.offset));
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  for (std::string_view rest = bytes; !rest.empty();) {
    if (rest.size() < sizeof(u64)) return false;
    const auto size = wire::decode<u64>(rest);
    rest.remove_prefix(sizeof size);
    if (rest.size() < size) return false;
    take(wire::decode<Message>(rest.substr(0, size)), process);
    rest.remove_prefix(size);
    process.offset += sizeof size + size;
  }
  return file.is_open();
}

void Collector::take(Message message, Process& process) {
  for (Finding& finding : message.finding)
    process.findings[message.number] = fold(std::move(finding));
  u64& count = process.early[message.number] += message.count;
  const auto index = process.findings.find(message.number);
  if (index == process.findings.end()) return;
  Reported& reported = outcome_.findings[index->second];
  reported.count += std::exchange(count, 0);
  process.recent.insert(index->second);
  if (process.counted.insert(index->second).second) ++reported.processes;
}

size_t Collector::fold(Finding finding) {
  for (Event& event : finding.events) hostLines_.resolve(event);
  const bool suppressed = suppressions_.cover(finding);
  const auto [entry, added] =
      byPlace_.try_emplace((suppressed ? '-' : '+') + placeOf(finding), outcome_.findings.size());
  if (added) outcome_.findings.push_back({std::move(finding), 0, 0, suppressed});
  return entry->second;
}

}  // namespace margay::tools::check
