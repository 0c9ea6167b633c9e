#include "analysis/dominators/shared_graph.hpp"

#include <bit>

#include "analysis/dominators/immediate_dominators.hpp"
#include "analysis/dominators/inherit_labels.hpp"
#include "vmcore/base/error.hpp"

namespace vmcore {
namespace {

/// A node's part in the shared graph. From `fork` on, it is a vertex.
enum class Role : std::uint8_t { none, on_the_way, fork, referrer, shared };

constexpr std::size_t kNodesAhead = 24;

class SharedGraph {
 public:
  SharedGraph(ReferrerTable& referrers, std::span<const Node> roots, unsigned jobs)
      : first_(referrers.first),
        others_(referrers.others),
        jobs_(jobs),
        words_(first_.size() / 64 + 1),
        is_shared_(words_.size()),
        leads_to_shared_(words_.size()) {
    FlatArray<Role> roles(words_.size() * 64);
    mark_shared(roles, roots);
    mark_forks(roles);
    number_vertices(roles);
  }

  std::uint32_t vertices() const { return vertices_; }
  Vertex vertex_of(Node node) const {
    const Word& word = words_[node / 64];
    return word.before + std::popcount(word.is_vertex & ~(~0ULL << (node % 64)));
  }

  /// Frees the references that they are made of.
  Edges take_successors() {
    if (others_.size() + vertices_ > kMostObjects) {
      throw InputError(FindingKind::too_many_references,
                       "more than 2^32 references lead to shared objects, which is the limit for "
                       "retained sizes; `histogram` and `paths` still work");
    }
    Edges edges(vertices_);
    // By vertex: the one that leads to it through its first referrer, plus one.
    FlatArray<Vertex> holders(vertices_);
    for_each_vertex([&](Node node, Vertex vertex) {
      Node above = first_[node];
      while (above != kTop && !is_vertex(above)) above = first_[above];
      if (above != kTop) holders[vertex] = vertex_of(above) + 1;
    });
    for_each_holder(edges, holders, [&](Vertex from, Vertex /*to*/) { edges.count(from); });
    for_each_run(
        [&](Vertex from, std::span<const NodeLink> run) { edges.count(from, run.size()); });
    edges.make_room(jobs_);
    for_each_run([&](Vertex from, std::span<const NodeLink> run) {
      std::uint32_t* place = edges.add(from, run.size());
      for (const NodeLink& each : run) *place++ = vertex_of(each.to);
    });
    others_.clear();
    for_each_holder(edges, holders, [&](Vertex from, Vertex to) { *edges.add(from) = to; });
    edges.finish();
    return edges;
  }

  /// Replaces the first referrer of each shared node with its dominator. Returns whether each
  /// vertex is reached, as `reached` or `unreached` by node.
  FlatArray<Label> apply(const ImmediateDominators& found, Label reached, Label unreached) {
    FlatArray<Label> labels(first_.size());
    FlatArray<Node> node_at(std::size_t{found.reachable} + 1);
    for_each_vertex([&](Node node, Vertex vertex) {
      load_early(&node_at[found.order[std::min<std::size_t>(vertex + kNodesAhead, vertices_ - 1)]]);
      const Order order = found.order[vertex];
      labels[node] = order != kTop ? reached : unreached;
      if (order != kTop) node_at[order] = node;
    });
    for_each_range(node_at.size(), jobs_, [&](Order first, Order end) {
      for (Order order = std::max(first, 1U); order < end; ++order) {
        if (end - order > kNodesAhead) {
          load_early(&first_[node_at[order + kNodesAhead]]);
          load_early(&is_shared_[node_at[order + kNodesAhead] / 64]);
        }
        if (const Node node = node_at[order]; has_bit(is_shared_.all(), node))
          first_[node] = node_at[found.dominator[order]];
      }
    });
    return labels;
  }

  FlatArray<std::uint64_t> take_is_shared() { return std::move(is_shared_); }
  FlatArray<std::uint64_t> take_leads_to_shared() { return std::move(leads_to_shared_); }

 private:
  /// Of 64 nodes.
  struct Word {
    std::uint64_t is_vertex;
    Vertex before;
  };

  bool is_vertex(Node node) const { return (words_[node / 64].is_vertex >> (node % 64) & 1) != 0; }

  template <class Visit>
  void for_each_block(const Visit& visit) const {
    parallel_for(others_.blocks().size(), jobs_,
                 [&](std::size_t index, unsigned /*worker*/) { visit(others_.blocks()[index]); });
  }

  /// An object's references were listed together.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for_each_block([&](std::span<const NodeLink> block) {
      for (std::size_t begin = 0, end = 0; begin < block.size(); begin = end) {
        for (; end < block.size() && block[end].from == block[begin].from; ++end)
          load_early(&words_[block[std::min(end + kNodesAhead, block.size() - 1)].to / 64]);
        visit(vertex_of(block[begin].from), block.subspan(begin, end - begin));
      }
    });
  }

  template <class Visit>
  void for_each_vertex(const Visit& visit) const {
    for_each_range(first_.size(), jobs_, [&](Node first, Node end) {
      for (std::size_t base = first; base < end; base += 64) {
        Vertex vertex = words_[base / 64].before;
        for (std::uint64_t bits = words_[base / 64].is_vertex; bits != 0; bits &= bits - 1)
          visit(base + std::countr_zero(bits), vertex++);
      }
    });
  }

  template <class Visit>
  void for_each_holder(const Edges& edges, const FlatArray<Vertex>& holders,
                       const Visit& visit) const {
    for_each_range(vertices_, jobs_, [&](Vertex first, Vertex end) {
      for (Vertex vertex = first; vertex < end; ++vertex) {
        if (end - vertex > kNodesAhead) edges.prefetch_start(holders[vertex + kNodesAhead]);
        if (holders[vertex] != 0) visit(holders[vertex] - 1, vertex);
      }
    });
  }

  void mark_shared(FlatArray<Role>& roles, std::span<const Node> roots) const {
    // A line that is only read stays in every thread's cache.
    const auto raise = [&](Node node, Role role) {
      if (roles.peek(node) < role) roles.poke(node, role);
    };
    for (const Node root : roots) roles[root] = Role::shared;
    for_each_block([&](std::span<const NodeLink> block) {
      for (std::size_t i = 0; i < block.size(); ++i) {
        load_early(&roles[block[std::min(i + kNodesAhead, block.size() - 1)].to]);
        raise(block[i].to, Role::shared);
      }
    });
    for_each_block([&](std::span<const NodeLink> block) {
      for (const NodeLink& each : block) raise(each.from, Role::referrer);
    });
    for_each_with(roles, Role::shared, [&](Node above) { raise(above, Role::referrer); });
  }

  /// Visits the first referrer of each node of this role that has one.
  template <class Visit>
  void for_each_with(FlatArray<Role>& roles, Role role, const Visit& visit) const {
    for_each_range(first_.size(), jobs_, [&](Node first, Node end) {
      std::array<Node, 256> found{};
      for (Node node = first; node < end;) {
        std::size_t count = 0;
        for (const Node stop = node + std::min<Node>(found.size(), end - node); node < stop;
             ++node) {
          found[count] = node;
          count += roles.peek(node) == role ? 1 : 0;
        }
        for (Node& each : std::span(found).first(count)) load_early(&roles[each = first_[each]]);
        for (const Node above : std::span(found).first(count)) {
          if (above != kTop) visit(above);
        }
      }
    });
  }

  /// The first climb to meet a node goes on, and the second ends there.
  void mark_forks(FlatArray<Role>& roles) const {
    for_each_with(roles, Role::referrer, [&](Node node) {
      for (; node != kTop; node = first_[node]) {
        Role role = roles.peek(node);
        if (role == Role::none &&
            roles.shared(node).compare_exchange_strong(role, Role::on_the_way))
          continue;
        if (role == Role::on_the_way) roles.poke(node, Role::fork);
        break;
      }
    });
  }

  void number_vertices(const FlatArray<Role>& roles) {
    for_each_range(first_.size(), jobs_, [&](Node first, Node end) {
      for (std::size_t base = first; base < end; base += 64) {
        const std::span of_word = roles.all().subspan(base, 64);
        words_[base / 64].is_vertex = bits_from(of_word, Role::fork);
        is_shared_[base / 64] = bits_from(of_word, Role::shared);
        leads_to_shared_[base / 64] = bits_from(of_word, Role::on_the_way);
      }
    });
    for (std::size_t i = 0; i < words_.size(); ++i) {
      words_[i].before = vertices_;
      vertices_ += std::popcount(words_[i].is_vertex);
    }
  }

  /// A bit for each of 64 roles: whether it is `least` or higher. Eight are compared at once.
  static std::uint64_t bits_from(std::span<const Role> roles, Role least) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    constexpr std::uint64_t kGatherBits = 0x0102040810204080;
    std::uint64_t bits = 0;
    for (unsigned at = 0; at < 64; at += 8) {
      const auto eight = load<std::uint64_t>(reinterpret_cast<const std::uint8_t*>(&roles[at]));
      const std::uint64_t reached =
          (eight + (8 - static_cast<unsigned>(least)) * kOnes) >> 3 & kOnes;
      bits |= reached * kGatherBits >> 56 << at;
    }
    return bits;
  }

  FlatArray<Node>& first_;
  BlockList<NodeLink>& others_;
  unsigned jobs_;
  FlatArray<Word> words_;
  FlatArray<std::uint64_t> is_shared_;
  FlatArray<std::uint64_t> leads_to_shared_;
  std::uint32_t vertices_ = 0;
};

}  // namespace

Dominators find_dominators(ReferrerTable& referrers, std::span<const Node> roots, unsigned jobs,
                           const Log& log) {
  constexpr Label kReached = 1;
  constexpr Label kNotReached = 2;
  SharedGraph graph(referrers, roots, jobs);
  std::vector<Vertex> root_vertices;
  root_vertices.reserve(roots.size());
  for (const Node root : roots) root_vertices.push_back(graph.vertex_of(root));
  Edges successors = graph.take_successors();
  log("the graph of shared objects has {} vertices and {} edges", graph.vertices(),
      successors.all().size());
  FlatArray<Label> labels =
      graph.apply(find_immediate_dominators(std::move(successors), root_vertices, jobs, log),
                  kReached, kNotReached);

  FlatArray<Node>& dominators = referrers.first;
  labels[kTop] = kNotReached;
  inherit_labels(dominators.all(), labels, jobs);
  for_each_range(dominators.size(), jobs, [&](Node first, Node end) {
    for (Node node = first; node < end; ++node) {
      if (labels[node] == kNotReached) dominators[node] = kUnreached;
    }
  });
  return {std::move(dominators), graph.take_is_shared(), graph.take_leads_to_shared()};
}

}  // namespace vmcore
