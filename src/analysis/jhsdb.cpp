#include "vmcore/analysis/jhsdb.hpp"

#include <algorithm>

#include "vmcore/analysis/heap_graph.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore {
namespace {

bool survives_collection(const HeapGraph& graph, Address object) {
  const Solidity solidity = graph.has_object(object) ? graph.solidity(object) : Solidity::sweep;
  return solidity == Solidity::hard || solidity == Solidity::soft ||
         solidity == Solidity::finalizable;
}

}  // namespace

OwnedSynchronizers owned_synchronizers(const Runtime& runtime, unsigned jobs, Findings& findings) {
  std::vector<const JavaField*> owner_fields(runtime.classes().size());
  for (const JavaClass& each : runtime.classes()) {
    if (!each.is_subclass_of("java.util.concurrent.locks.AbstractOwnableSynchronizer")) continue;
    findings.attempt("a class", [&] {
      owner_fields[each.id] = find_instance_field(runtime, each, "exclusiveOwnerThread");
    });
  }
  OwnedSynchronizers all;
  const auto collect = [&](OwnedSynchronizers& owned, const HeapObject& object) {
    const JavaField* field = owner_fields[object.class_id];
    if (field == nullptr) return;
    findings.attempt("a lock", [&] {
      if (const Address owner = Object(runtime, object.address).field(*field).address())
        owned.emplace(owner, object);
    });
  };
  for (OwnedSynchronizers& part : fold_objects(runtime.heap(), jobs, findings, all, collect))
    all.merge(part);
  return all;
}

PendingFinalizers pending_finalizers(const Runtime& runtime, Findings& findings) {
  const JavaClass* finalizer = runtime.classes().boot_class("java.lang.ref.Finalizer");
  const std::optional<Value> stored =
      finalizer != nullptr ? static_value(runtime, *finalizer, "queue") : std::nullopt;
  const std::optional<Object> queue = Object::at(runtime, stored.value_or(Value()).address());
  if (!queue) return {};
  PendingFinalizers pending{queue->field("queueLength").integer()};
  std::map<ClassId, std::uint64_t> counts;
  findings.attempt("the finalizer queue", [&] {
    ChainGuard guard("the queue", Limits::kHeapBytes);
    for (Address next = queue->field("head").address(); guard.visit(next);) {
      const Object entry(runtime, next);
      if (const auto referent = entry.follow("referent")) ++counts[referent->java_class().id];
      next = entry.field("next").address();
      if (next == entry.address()) break;  // the last one points to itself
    }
  });
  for (const auto& [id, count] : counts)
    pending.classes.emplace_back(&runtime.classes()[id], count);
  std::ranges::stable_sort(pending.classes, std::greater(),
                           [](const auto& row) { return row.second; });
  return pending;
}

std::vector<LoaderStatistics> loader_statistics(const Runtime& runtime, const HeapGraph* graph,
                                                Findings& findings) {
  std::vector<LoaderStatistics> loaders;
  std::map<Address, std::size_t> positions;
  for (const LoaderRow& row : list_loaders(runtime, findings).loaders) {
    positions.emplace(row.address, loaders.size());
    LoaderStatistics& loader = loaders.emplace_back(LoaderStatistics{row});
    loader.classes = 0;
    loader.is_alive = graph == nullptr || !row.address || survives_collection(*graph, row.address);
  }
  for (const JavaClass& each : runtime.classes()) {
    const auto position = positions.find(each.loader);
    if (each.is_array || !each.loaded || position == positions.end()) continue;
    LoaderStatistics& loader = loaders[position->second];
    ++loader.classes;
    findings.attempt("a class",
                     [&] { loader.metadata_bytes += runtime.class_reader().metadata_bytes(each); });
  }
  return loaders;
}

}  // namespace vmcore
