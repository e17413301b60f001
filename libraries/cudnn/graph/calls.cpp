#include "libraries/cudnn/graph/calls.h"

#include <algorithm>
#include <cstring>

#include "libraries/cudnn/core/handle.h"
#include "libraries/cudnn/graph/evaluate.h"
#include "libraries/cudnn/graph/finalize.h"
#include "libraries/cudnn/graph/json.h"

namespace margay::libraries::cudnn::graph {
namespace {

using enum Attribute;

struct Descriptor : Object {
  explicit Descriptor(Kind kind) : draft{kind} {}

  const Record& get() const {
    demand(finished != nullptr, "a descriptor has not been finalized");
    return *finished;
  }

  Record draft;
  Shared finished;
};

void createDescriptor(Kind kind, Descriptor** handle) {
  checkKind(kind);
  create(handle, kind);
}

void destroyDescriptor(const void* handle) {
  if (handle != nullptr) discard(lookUp<Descriptor>(handle));
}

void initialize(Descriptor& descriptor) {
  descriptor.draft.entries.clear();
  descriptor.finished = nullptr;
}

u64 bitsAt(u64 hostAddress, Type type) {
  demand(hostAddress != 0, "a scalar's pointer is null");
  u64 bits = 0;
  std::memcpy(&bits, reinterpret_cast<const void*>(hostAddress),
              type == Type::S64 ? sizeof bits : static_cast<size_t>(sizeOf(storageOf(type))));
  return bits;
}

void finalize(Descriptor& descriptor) {
  if (descriptor.finished != nullptr) return;
  Record record = descriptor.draft;
  if (record.has(TensorConstant)) {
    const u64 bits =
        bitsAt(static_cast<u64>(record.word(TensorConstant)), record.choice<Type>(TensorType));
    record.entries[TensorConstant].words = {static_cast<s64>(bits)};
  }
  descriptor.finished = finalized(std::move(record));
}

void setAttribute(Descriptor& descriptor, Attribute attribute, ValueType type, Long count,
                  const void* elements) {
  demand(descriptor.finished == nullptr, "the descriptor has been finalized");
  checkAttribute(descriptor.draft.kind, attribute, type);
  demand(count >= 0 && (elements != nullptr || count == 0), "the elements are missing");
  const auto size = static_cast<size_t>(count);
  const auto* bytes = static_cast<const char*>(elements);
  if (type == ValueType::Char) {
    Record parsed = recordOf({bytes, std::find(bytes, bytes + size, '\0')}, descriptor.draft.kind);
    return descriptor.draft.entries.merge(parsed.entries);
  }
  Entry entry{type};
  for (size_t at = 0; at < size; ++at) {
    if (type == ValueType::Descriptor) {
      const Descriptor& child = lookUp<Descriptor>(static_cast<const void* const*>(elements)[at]);
      child.get();
      entry.records.push_back(child.finished);
    } else {
      std::memcpy(&entry.words.emplace_back(), bytes + at * widthOf(type), widthOf(type));
    }
  }
  descriptor.draft.entries[attribute] = std::move(entry);
}

Entry entryToGive(const Record& record, Attribute attribute, ValueType type) {
  if (type == ValueType::Char) {
    const std::string json = jsonOf(record);
    return {type, {json.c_str(), json.c_str() + json.size() + 1}};
  }
  if (!record.has(attribute)) return {type};
  demand(record.entry(attribute).type == type, "the attribute was set as another type");
  return record.entry(attribute);
}

/// With no room for elements, it says how many there are. Descriptors go into the program's own.
void getAttribute(Descriptor& descriptor, Attribute attribute, ValueType type, Long most,
                  Long* count, void* elements) {
  require(descriptor.finished != nullptr, Failure::NotInitialized);
  checkAttribute(descriptor.get().kind, attribute, type);
  demand(most >= 0, "the count must not be negative");
  const Entry entry = entryToGive(descriptor.get(), attribute, type);
  const size_t all = entry.words.size() + entry.records.size();
  const size_t given = elements != nullptr ? std::min(all, static_cast<size_t>(most)) : 0;
  if (count != nullptr) *count = static_cast<Long>(given != 0 ? given : all);
  for (size_t at = 0; at < given; ++at) {
    if (type == ValueType::Descriptor) {
      auto& target = lookUp<Descriptor>(static_cast<const void* const*>(elements)[at]);
      demand(target.draft.kind == entry.records[at]->kind,
             "the descriptor to fill is of another type");
      target.finished = entry.records[at];
    } else {
      std::memcpy(static_cast<char*>(elements) + at * widthOf(type), &entry.words[at],
                  widthOf(type));
    }
  }
}

u64 bindingOf(const Value& value, const Record& variants) {
  if (value.place < Place::Device || value.place == Place::Constant) return value.bits;
  const Dims& ids = variants.words(VariantsIds);
  const auto found = std::ranges::find(ids, value.id);
  demand(found != ids.end(), "the variant pack lacks one of the graph's tensors");
  const auto address =
      static_cast<u64>(variants.words(VariantsPointers)[static_cast<size_t>(found - ids.begin())]);
  demand(address != 0, "a tensor's pointer is null");
  if (value.place == Place::Host) return bitsAt(address, value.type);
  return value.skipped == 0
             ? address
             : address + static_cast<u64>(value.skipped * sizeOf(storageOf(value.type)));
}

void demandPlanAndVariants(const Descriptor& plan, const Descriptor& variants) {
  demand(plan.get().kind == Kind::Plan && variants.get().kind == Kind::Variants,
         "the descriptors must be a plan and a variant pack");
}

void execute(Handle& handle, Descriptor& plan, Descriptor& variants) {
  demandPlanAndVariants(plan, variants);
  const std::shared_ptr<const Graph> graph = plan.get().graph;
  Bindings bindings;
  for (const Value& value : graph->values) bindings.push_back(bindingOf(value, variants.get()));
  launch(handle.stream, graph->cost,
         [=](const Memory& memory) { evaluate(memory, *graph, bindings); });
}

void getWorkspaceSize(Handle& /*handle*/, Descriptor& plan, Descriptor& variants, size_t* bytes) {
  demandPlanAndVariants(plan, variants);
  deref(bytes) = 0;
}

}  // namespace

void addCalls(Calls& calls) {
  calls.add<createDescriptor>("cudnnBackendCreateDescriptor");
  calls.add<destroyDescriptor>("cudnnBackendDestroyDescriptor");
  calls.add<initialize>("cudnnBackendInitialize");
  calls.add<finalize>("cudnnBackendFinalize");
  calls.add<setAttribute>("cudnnBackendSetAttribute");
  calls.add<getAttribute>("cudnnBackendGetAttribute");
  calls.add<execute>("cudnnBackendExecute");
  calls.add<getWorkspaceSize>("cudnnGetExecutionPlanWorkspaceSize");
}

}  // namespace margay::libraries::cudnn::graph
