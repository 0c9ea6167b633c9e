#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <random>

#include "analysis/graph/immediate_dominators.hpp"
#include "analysis/graph/object_index.hpp"

namespace vmcore {
namespace {

using Successors = std::vector<std::vector<ObjectId>>;
constexpr ObjectId kUnreached = kNoObject - 1;

/// Each node's immediate dominator: kNoObject at the top level.
std::vector<ObjectId> dominators_of(const Successors& graph, const std::vector<ObjectId>& roots) {
  Edges edges(graph.size());
  for (std::size_t first = 0; first < graph.size(); first += kIdsInPage) {
    std::vector<std::uint32_t> bounds{0};
    std::vector<ObjectId> targets;
    for (std::size_t node = first; node < std::min(first + kIdsInPage, graph.size()); ++node) {
      targets.insert(targets.end(), graph[node].begin(), graph[node].end());
      bounds.push_back(targets.size());
    }
    edges.set_page(first / kIdsInPage, bounds, targets);
  }
  const ImmediateDominators found = find_immediate_dominators(edges, roots, 2, Progress::hidden);
  std::vector<ObjectId> node_at(found.reachable + 1);
  for (ObjectId node = 0; node < graph.size(); ++node) node_at[found.order[node]] = node;
  node_at[kTop] = kNoObject;
  std::vector<ObjectId> dominators(graph.size(), kUnreached);
  for (ObjectId node = 0; node < graph.size(); ++node) {
    if (found.order[node] != kTop) dominators[node] = node_at[found.dominator[found.order[node]]];
  }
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
    if (!reached[removed]) dominators[removed] = kUnreached;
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

TEST(Dominators, AgreeWithTheDefinitionOnRandomGraphs) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed) {
    std::mt19937 random(seed);
    for (int round = 0; round < 5; ++round) {
      Successors graph(1 + random() % 60);
      // Mostly short steps, which make deep trees.
      const std::size_t reach = 2 + random() % (round % 2 == 0 ? 5 : graph.size());
      for (std::size_t node = 0; node < graph.size(); ++node) {
        for (auto edges = random() % 4; edges > 0; --edges) {
          const std::size_t step = random() % 8 == 0 ? random() : random() % reach;
          graph[node].push_back((node + step) % graph.size());
        }
      }
      std::vector<ObjectId> roots(1 + random() % 3);
      for (ObjectId& root : roots) root = random() % graph.size();
      RC_ASSERT(dominators_of(graph, roots) == naive_dominators(graph, roots));
    }
  }));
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
  const ObjectIndex index(starts);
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
