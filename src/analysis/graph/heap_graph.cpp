#include "vmcore/analysis/heap_graph.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>

#include "analysis/dominators/dominator_tree.hpp"
#include "analysis/graph/graph_cache.hpp"
#include "analysis/graph/object_scan.hpp"
#include "analysis/graph/solidity.hpp"
#include "model/link_scanner.hpp"

namespace vmcore {
namespace {

ObjectStarts find_object_starts(const Runtime& runtime, const GraphOptions& options,
                                Findings& findings, WalkCoverage& coverage) {
  struct Sink final : ObjectSink {
    Sink(ObjectStarts empty, const GraphOptions& options, std::uint64_t used_bytes)
        : starts(std::move(empty)), bar(options.progress, "finding objects", used_bytes) {}
    void begin(unsigned /*workers*/) override {
      if (std::exchange(has_begun, true)) starts.clear();
    }
    void take(unsigned /*worker*/, std::span<const HeapObject> objects) override {
      starts.add(objects);
      if (!objects.empty())
        bar.advance(objects.back().address - objects.front().address + objects.back().bytes);
    }
    ObjectStarts starts;
    ProgressBar bar;
    bool has_begun = false;
  };
  const Heap& heap = runtime.heap();
  Sink sink(ObjectStarts(runtime.memory(), heap.regions()), options, bytes_to_walk(heap));
  coverage = heap.walk(sink, options.jobs, findings);
  return std::move(sink.starts);
}

Solidity sweep_unless_reached(Solidity traced) {
  return traced == Solidity::free ? Solidity::sweep : traced;
}

}  // namespace

struct HeapGraph::Parts {
  const Runtime& runtime;
  GraphOptions options;
  Findings findings;
  WalkCoverage coverage;
  Lazy<std::optional<CachedGraph>> cached;
  Lazy<ObjectIndex> index;
  Lazy<LinkMaps> link_maps;
  Lazy<std::vector<Root>> roots;
  Lazy<std::vector<Root>> live_roots;
  Lazy<FlatArray<Solidity>> solidities;
  Lazy<DominatorTree> dominator_tree;
  std::atomic<bool> has_tree = false;
  std::future<void> storing;  // last, so that it ends before what it reads

  const FlatArray<Solidity>& solidities_of(const HeapGraph& graph) {
    return solidities.get([&] {
      return std::make_unique<FlatArray<Solidity>>(
          trace_solidities(graph, graph.dominator_tree_at_hand(), findings));
    });
  }

  const std::optional<CachedGraph>& from_cache() const {
    return cached.get([&] {
      return std::make_unique<std::optional<CachedGraph>>(
          options.cache_key.empty() ? std::nullopt
                                    : load_cached_graph(options.cache_key, options.jobs));
    });
  }

  /// A heap with damage is not kept, since the next run must report that too.
  void start_storing(const ObjectIndex& objects, const DominatorTree& tree) {
    constexpr std::uint32_t kFewestObjects = 4'000'000;
    const auto is_note = [](const Finding& each) { return each.severity == Severity::note; };
    if (options.cache_key.empty() || objects.size() < kFewestObjects || !coverage.skipped.empty() ||
        !findings.list().empty() || !std::ranges::all_of(runtime.findings().list(), is_note))
      return;
    // Where no thread can be started, nothing is stored.
    storing = std::async(std::launch::async | std::launch::deferred, store_cached_graph,
                         options.cache_key,
                         GraphArrays{coverage.used_bytes, objects.arrays(), tree.arrays()});
  }
};

HeapGraph::HeapGraph(const Runtime& runtime, GraphOptions options)
    : parts_(new Parts{runtime, std::move(options)}) {
  parts_->options.jobs = std::max(parts_->options.jobs, 1U);
}

HeapGraph::~HeapGraph() = default;

const Runtime& HeapGraph::runtime() const {
  return parts_->runtime;
}

const GraphOptions& HeapGraph::options() const {
  return parts_->options;
}

const Findings& HeapGraph::findings() const {
  return parts_->findings;
}

const ObjectIndex& HeapGraph::index() const {
  return parts_->index.get([&] {
    if (const std::optional<CachedGraph>& cached = parts_->from_cache()) {
      options().log("the index is in {}", cached->file->path().string());
      parts_->coverage.used_bytes = cached->arrays.used_bytes;
      return std::make_unique<ObjectIndex>(cached->arrays.index);
    }
    auto index = std::make_unique<ObjectIndex>(
        find_object_starts(runtime(), options(), parts_->findings, parts_->coverage),
        options().jobs);
    options().log("numbered {} objects", index->size());
    return index;
  });
}

const WalkCoverage& HeapGraph::coverage() const {
  index();
  return parts_->coverage;
}

const LinkMaps& HeapGraph::link_maps() const {
  return parts_->link_maps.make(runtime(), parts_->findings, [&objects = index()](Address guess) {
    return objects.find(guess) != kNoObject;
  });
}

const DominatorTree& HeapGraph::dominator_tree() const {
  return parts_->dominator_tree.get([&] {
    const std::optional<CachedGraph>& cached = parts_->from_cache();
    auto tree = cached ? std::make_unique<DominatorTree>(cached->arrays.tree)
                       : std::make_unique<DominatorTree>(*this, parts_->findings);
    if (!cached) parts_->start_storing(index(), *tree);
    parts_->has_tree = true;
    return tree;
  });
}

const DominatorTree* HeapGraph::dominator_tree_at_hand() const {
  return parts_->has_tree || parts_->from_cache() ? &dominator_tree() : nullptr;
}

bool HeapGraph::has_object(Address address) const {
  return index().find(address) != kNoObject;
}

const std::vector<Root>& HeapGraph::roots() const {
  const std::vector<Root>& possible = possible_roots();
  const auto is_of_garbage = [&](const Root& root) {
    return root.in_heap && has_object(root.thread) && solidity(root.thread) != Solidity::hard;
  };
  if (std::ranges::none_of(possible, is_of_garbage)) return possible;
  return parts_->live_roots.get([&] {
    auto roots = std::make_unique<std::vector<Root>>(possible);
    std::erase_if(*roots, is_of_garbage);
    return roots;
  });
}

const std::vector<Root>& HeapGraph::possible_roots() const {
  return parts_->roots.get([&] {
    const ObjectIndex& objects = index();
    auto roots = std::make_unique<std::vector<Root>>(
        runtime().links().roots(options().jobs, parts_->findings));
    std::erase_if(*roots, [&](const Root& root) {
      if (objects.find(root.object) != kNoObject) return false;
      // A weak root may outlast its object by a moment.
      if (!root.conservative && root.strength == Strength::strong)
        note_dangling_references(parts_->findings, root.object);
      return true;
    });
    options().log("found {} roots", roots->size());
    return roots;
  });
}

Solidity HeapGraph::solidity(Address object) const {
  const ObjectId id = require_object(*this, object);
  return sweep_unless_reached(parts_->solidities_of(*this)[id]);
}

void HeapGraph::solidities(std::span<const HeapObject> objects,
                           std::span<Solidity> solidities) const {
  const ObjectIndex& ids = index();
  const FlatArray<Solidity>& traced = parts_->solidities_of(*this);
  for (std::size_t i = 0; i < objects.size(); ++i) {
    // A walk that starts over may first have offered what is no object.
    const ObjectId id = ids.find(objects[i].address);
    solidities[i] = id != kNoObject ? sweep_unless_reached(traced[id]) : Solidity::sweep;
  }
}

std::uint64_t HeapGraph::retained_bytes(Address object) const {
  const ObjectId id = require_object(*this, object);
  return dominator_tree().retained_bytes(node_of(id));
}

Address HeapGraph::dominator(Address object) const {
  const ObjectId id = require_object(*this, object);
  const Node above = dominator_tree().dominator(node_of(id));
  return above != kTop && above != kUnreached ? address_of(*this, above) : Address();
}

}  // namespace vmcore
