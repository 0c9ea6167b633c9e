#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <random>

#include "analysis/dominators/dominator_tree.hpp"
#include "analysis/dominators/retained_sums.hpp"
#include "analysis/dominators/shared_graph.hpp"
#include "analysis/graph/object_index.hpp"

namespace vmcore {
namespace {

using Successors = std::vector<std::vector<ObjectId>>;
constexpr ObjectId kNotReached = kNoObject - 1;

Dominators dominators_by_node(const Successors& graph, const std::vector<ObjectId>& roots,
                              unsigned jobs) {
  ReferrerTable table(graph.size());
  for_each_range(graph.size(), jobs, [&](ObjectId first, ObjectId end) {
    ReferrerWriter writer(table);
    for (ObjectId id = first; id < end; ++id) {
      for (const ObjectId target : graph[id]) writer.add({node_of(id), node_of(target)});
    }
    writer.flush();
  });
  std::vector<Node> root_nodes(roots.size());
  std::ranges::transform(roots, root_nodes.begin(), node_of);
  return find_dominators(table, root_nodes, jobs, {});
}

/// Each node's immediate dominator: kNoObject at the top level.
std::vector<ObjectId> dominators_of(const Successors& graph, const std::vector<ObjectId>& roots,
                                    unsigned jobs = 2) {
  const Dominators found = dominators_by_node(graph, roots, jobs);
  std::vector<ObjectId> dominators(graph.size());
  std::ranges::transform(found.by_node.all().subspan(1), dominators.begin(), [](Node above) {
    return above != kUnreached ? id_of(above) : kNotReached;
  });
  return dominators;
}

std::vector<bool> reached_without(const Successors& graph, std::vector<ObjectId> pending,
                                  ObjectId removed) {
  std::vector<bool> reached(graph.size());
  while (!pending.empty()) {
    const ObjectId node = pending.back();
    pending.pop_back();
    if (node == removed || reached[node]) continue;
    reached[node] = true;
    pending.insert(pending.end(), graph[node].begin(), graph[node].end());
  }
  return reached;
}

/// By the definition: of the nodes whose removal cuts a node off, the one that cuts off the fewest.
std::vector<ObjectId> naive_dominators(const Successors& graph,
                                       const std::vector<ObjectId>& roots) {
  const std::vector<bool> reached = reached_without(graph, roots, kNoObject);
  std::vector<ObjectId> dominators(graph.size(), kNoObject);
  std::vector<std::ptrdiff_t> most_left(graph.size(), -1);
  for (ObjectId removed = 0; removed < graph.size(); ++removed) {
    if (!reached[removed]) dominators[removed] = kNotReached;
    const std::vector<bool> left = reached_without(graph, roots, removed);
    const std::ptrdiff_t count = std::count(left.begin(), left.end(), true);
    for (ObjectId node = 0; node < graph.size(); ++node) {
      if (node == removed || !reached[node] || left[node] || count <= most_left[node]) continue;
      most_left[node] = count;
      dominators[node] = removed;
    }
  }
  return dominators;
}

/// With few edges most nodes have one referrer or none, and with many most are shared.
std::pair<Successors, std::vector<ObjectId>> random_graph(std::mt19937& random) {
  Successors graph(1 + random() % 60);
  // Mostly short steps, which make deep trees.
  const std::size_t reach = 2 + random() % (random() % 2 == 0 ? 5 : graph.size());
  const bool starts_as_tree = random() % 2 == 0;
  for (std::size_t node = 0; node < graph.size(); ++node) {
    if (starts_as_tree && node != 0)
      graph[node - 1 - random() % std::min(node, reach)].push_back(node);
    for (auto edges = starts_as_tree ? random() % 8 / 7 : random() % 4; edges > 0; --edges) {
      const std::size_t step = starts_as_tree || random() % 8 == 0 ? random() : random() % reach;
      graph[node].push_back((node + step) % graph.size());
    }
  }
  std::vector<ObjectId> roots(1 + random() % 3);
  for (ObjectId& root : roots) root = random() % graph.size();
  if (starts_as_tree) roots.front() = 0;
  return {graph, roots};
}

TEST(Dominators, AgreeWithTheDefinitionOnRandomGraphs) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed) {
    std::mt19937 random(seed);
    for (int round = 0; round < 5; ++round) {
      const auto [graph, roots] = random_graph(random);
      RC_ASSERT(dominators_of(graph, roots) == naive_dominators(graph, roots));
    }
  }));
}

// Each small graph is there many times, its nodes far apart, so that threads meet in it.
TEST(Dominators, AndRetainedSizesAreTheSameForAnyCountOfThreads) {
  constexpr ObjectId kCopies = 1U << 13;
  constexpr std::uint64_t kBytes = 3ULL << 32;  // so that sums pass 32 bits of words
  std::mt19937 random(1);
  for (const unsigned jobs : {1, 2, 3, 7}) {
    const auto [small, small_roots] = random_graph(random);
    const std::vector<ObjectId> expected = naive_dominators(small, small_roots);
    std::vector<std::uint64_t> retained(small.size());
    for (ObjectId each = 0; each < small.size(); ++each) {
      for (ObjectId above = each; expected[each] != kNotReached && above != kNoObject;
           above = expected[above])
        retained[above] += kBytes;
    }
    Successors graph(small.size() * kCopies);
    std::vector<ObjectId> roots;
    for (ObjectId id = 0; id < graph.size(); ++id) {
      for (const ObjectId target : small[id / kCopies])
        graph[id].push_back(target * kCopies + id % kCopies);
      if (std::ranges::count(small_roots, id / kCopies) != 0) roots.push_back(id);
    }
    const Dominators found = dominators_by_node(graph, roots, jobs);
    RetainedSums sums(found.by_node.all(), kBytes * graph.size(), jobs);
    for_each_range(found.by_node.size(), jobs, [&](Node first, Node end) {
      RetainedSums::Adder adder(sums);
      for (Node node = first; node < end; ++node) {
        if (found.by_node[node] != kUnreached) adder.add(node, kBytes);
      }
      adder.flush();
    });
    const RetainedWords words = sums.take();
    const DominatorTree tree({found.by_node.all(), words.low.all(), words.high.all(), {}});
    for (ObjectId id = 0; id < graph.size(); ++id) {
      const ObjectId above = expected[id / kCopies];
      const Node in_copy = above == kNoObject ? kTop : node_of(above * kCopies + id % kCopies);
      ASSERT_EQ(tree.dominator(node_of(id)), above == kNotReached ? kUnreached : in_copy);
      ASSERT_EQ(tree.retained_bytes(node_of(id)), retained[id / kCopies]);
    }
  }
}

// Recursion would overflow the stack here, and climbing one dominator at a time take 10^10 steps.
TEST(Dominators, ALongDoublyLinkedListWhoseItemsAreShared) {
  constexpr ObjectId kLinks = 200'000;
  constexpr ObjectId kArray = 2 * kLinks;
  constexpr ObjectId kOwner = kArray + 1;
  Successors graph(kOwner + 1);
  graph[kOwner] = {0, kArray};
  for (ObjectId link = 0; link < kLinks; ++link) {
    graph[link] = {std::min(link + 1, kLinks - 1), link == 0 ? 0 : link - 1, kLinks + link};
    graph[kArray].push_back(kLinks + link);
  }
  std::vector<ObjectId> expected(graph.size(), kOwner);
  for (ObjectId link = 1; link < kLinks; ++link) expected[link] = link - 1;
  expected[kOwner] = kNoObject;
  EXPECT_TRUE(dominators_of(graph, {kOwner}) == expected);
}

// The search takes a long list of edges in parts, and must come back to each of them.
TEST(Dominators, LargeArraysInsideOneAnother) {
  constexpr ObjectId kArrays = 3;
  constexpr ObjectId kLength = 5000;
  Successors graph(kArrays + kArrays * kLength);
  std::vector<ObjectId> expected(graph.size(), kNoObject);
  for (ObjectId array = 0; array < kArrays; ++array) {
    for (ObjectId i = 0; i < kLength; ++i) {
      const ObjectId item = kArrays + array * kLength + i;
      graph[array].push_back(item);
      expected[item] = array;
    }
    if (array == 0) continue;
    const ObjectId holder = graph[array - 1][array == 1 ? 2047 : 2048];
    graph[holder] = {array};
    expected[array] = holder;
  }
  graph[kArrays - 1].push_back(graph[0].back());
  EXPECT_TRUE(dominators_of(graph, {0}) == expected);
}

TEST(ObjectIndex, IdsGoPast31Bits) {
  // An object in every word of over 16 GiB. No byte of the heap is ever read.
  constexpr Address kStart(0x40000000);
  constexpr std::uint64_t kObjects = (std::uint64_t{1} << 31) + ObjectStarts::kChunkBits;
  constexpr std::uint8_t kUnread = 0;
  const AddressRange heap{kStart, kStart + kObjects * kWord};
  ObjectStarts starts(AddressSpace({{heap, Presence::in_core, &kUnread}}),
                      {{heap.begin, heap.end, heap.end}});
  for (std::size_t i = 0; i < kObjects / ObjectStarts::kChunkBits; ++i) {
    const std::span<const std::uint64_t> words = starts.chunk(i);
    // NOLINTNEXTLINE(*-const-cast): adding so many one by one would take a minute
    std::memset(const_cast<std::uint64_t*>(words.data()), 0xff, words.size_bytes());
  }
  const ObjectIndex index(starts, 2);
  EXPECT_EQ(index.size(), kObjects);
  for (const std::uint64_t id : {std::uint64_t{0}, std::uint64_t{1} << 31, kObjects - 1}) {
    EXPECT_EQ(index.find(kStart + id * kWord), id);
    EXPECT_EQ(index.address_of(id), kStart + id * kWord);
  }
  for (const Address outside : {kStart - kWord, kStart + 4, heap.end})
    EXPECT_EQ(index.find(outside), kNoObject);
}

}  // namespace
}  // namespace vmcore
