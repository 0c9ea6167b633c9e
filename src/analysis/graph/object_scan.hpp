#pragma once

#include <functional>

#include "analysis/graph/object_index.hpp"
#include "vmcore/analysis/heap_graph.hpp"

namespace vmcore {

/// Objects with consecutive ids, all in one page of ids. A worker gets a page's batches in order.
struct ObjectBatch {
  static constexpr std::size_t kLargest = 256;

  unsigned worker = 0;
  ObjectId first = 0;
  std::span<const HeapObject> objects;
};

using BatchVisitor = std::function<void(const ObjectBatch&)>;

/// How many workers scan_objects() uses.
unsigned scan_workers(const HeapGraph& graph);

/// Visits every object with its id, from several threads, under a progress bar. Unlike a walk it
/// never starts over. `is_wanted(first, count)`, if given, saves the reading of other batches.
void scan_objects(const HeapGraph& graph, std::string label, const BatchVisitor& visit,
                  const std::function<bool(ObjectId, std::size_t)>& is_wanted = {});

/// Whether `address` is in a stretch of the heap that could not be parsed.
bool is_damaged(const HeapGraph& graph, Address address);
/// Throws UsageError, saying what is there instead, unless an object starts at `address`.
ObjectId require_object(const HeapGraph& graph, Address address);

/// The header of an object that the index holds.
HeapObject object_at(const HeapGraph& graph, Address address);
/// The class that a java.lang.Class object stands for; null for any other object.
const JavaClass* mirrored_class(const Runtime& runtime, const HeapObject& object);

/// Records that reachable objects or roots refer to places where no object is.
void note_dangling_references(Findings& findings, Address example);

}  // namespace vmcore
