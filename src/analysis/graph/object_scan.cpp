#include "analysis/graph/object_scan.hpp"

#include <array>

#include "vmcore/analysis/whatis.hpp"
#include "vmcore/base/parallel.hpp"
#include "vmcore/model/object_links.hpp"

namespace vmcore {
namespace {

std::size_t page_count(const ObjectIndex& index) {
  return (std::size_t{index.size()} + kIdsInPage - 1) / kIdsInPage;
}

}  // namespace

unsigned scan_workers(const HeapGraph& graph) {
  return std::clamp<std::size_t>(page_count(graph.index()), 1, graph.options().jobs);
}

void scan_objects(const HeapGraph& graph, std::string label, const BatchVisitor& visit,
                  const std::function<bool(ObjectId, std::size_t)>& is_wanted) {
  constexpr std::size_t kBatch = ObjectBatch::kLargest;
  const ObjectIndex& index = graph.index();
  const ObjectLinks& links = graph.runtime().links();
  ProgressBar bar(graph.options().progress, std::move(label), page_count(index));
  parallel_for(page_count(index), scan_workers(graph), [&](std::size_t page, unsigned worker) {
    std::array<Address, kBatch> addresses;
    std::array<HeapObject, kBatch> objects;
    const std::size_t end = std::min<std::size_t>((page + 1) * kIdsInPage, index.size());
    for (std::size_t first = page * kIdsInPage; first < end; first += kBatch) {
      const std::span batch = std::span(addresses).first(std::min(kBatch, end - first));
      if (is_wanted && !is_wanted(first, batch.size())) continue;
      index.addresses(first, batch);
      links.decode(batch, objects);
      visit({worker, static_cast<ObjectId>(first), std::span(objects).first(batch.size())});
    }
    bar.advance();
  });
}

bool is_damaged(const HeapGraph& graph, Address address) {
  return std::ranges::any_of(graph.coverage().skipped,
                             [&](AddressRange skipped) { return skipped.contains(address); });
}

ObjectId require_object(const HeapGraph& graph, Address address) {
  const ObjectId id = graph.index().find(address);
  if (id != kNoObject) return id;
  Findings on_the_way;
  throw UsageError(FindingKind::not_an_object,
                   fmt::format("no object starts at {}: it is {}", address,
                               whatis(graph.runtime(), address, on_the_way).description));
}

HeapObject object_at(const HeapGraph& graph, Address address) {
  HeapObject object;
  graph.runtime().links().decode({&address, 1}, {&object, 1});
  object.address = address;
  return object;
}

const JavaClass* mirrored_class(const Runtime& runtime, const HeapObject& object) {
  if (runtime.classes()[object.class_id].name != "java.lang.Class") return nullptr;
  const JavaClass* mirrored = nullptr;
  // Only a label is lost if this fails.
  Findings().attempt("a mirror",
                     [&] { mirrored = runtime.class_reader().class_of_mirror(object.address); });
  return mirrored;
}

void note_dangling_references(Findings& findings, Address example) {
  findings.add(
      {FindingKind::dangling_reference, Severity::inconclusive, example,
       fmt::format("a reachable object or a root refers to {}, where no object was found, "
                   "so objects that are reachable only through it are missed; `verify` says more",
                   example)});
}

}  // namespace vmcore
