#include "libraries/cudnn/graph/json.h"

#include <nlohmann/json.hpp>

#include "libraries/cudnn/core/status.h"
#include "libraries/cudnn/graph/finalize.h"

namespace margay::libraries::cudnn::graph {
namespace {

using Json = nlohmann::json;

constexpr const char* kRoot = "margayDescriptor";
/// A plan whose attention has a subgraph is 8 deep.
constexpr int kDeepest = 16;

/// The kind, and for each attribute its number, its type, its words and its descriptors.
Json encode(const Record& record) {
  Json entries = Json::array();
  for (const auto& [attribute, entry] : record.entries) {
    if (entry.type == ValueType::Handle) continue;
    Json records = Json::array();
    for (const Shared& child : entry.records) records.push_back(encode(*child));
    entries.push_back(Json::array({attribute, entry.type, entry.words, records}));
  }
  return Json::array({record.kind, entries});
}

Record decode(const Json& json, int depth) {
  demand(depth <= kDeepest, "the JSON has descriptors more than 16 deep");
  Record record{json.at(0).get<Kind>()};
  checkKind(record.kind);
  for (const Json& item : json.at(1)) {
    const auto attribute = item.at(0).get<Attribute>();
    Entry entry{item.at(1).get<ValueType>(), item.at(2).get<Dims>()};
    checkAttribute(record.kind, attribute, entry.type);
    for (const Json& child : item.at(3))
      entry.records.push_back(finalized(decode(child, depth + 1)));
    demand(entry.type == ValueType::Descriptor ? entry.words.empty() : entry.records.empty(),
           "an attribute in the JSON has elements of another type");
    record.entries[attribute] = std::move(entry);
  }
  return record;
}

}  // namespace

std::string jsonOf(const Record& record) { return Json::object({{kRoot, encode(record)}}).dump(); }

Record recordOf(std::string_view json, Kind kind) try {
  const Json root = Json::parse(json);
  if (!root.contains(kRoot)) refuse("JSON that NVIDIA's library wrote");
  Record record = decode(root.at(kRoot), 1);
  demand(record.kind == kind, "the JSON is of another type of descriptor");
  return record;
} catch (const Json::exception& error) {
  reject(error.what());
}

}  // namespace margay::libraries::cudnn::graph
