#include <utility>

#include "model/collections/layouts.hpp"

namespace vmcore::collections {
namespace {

using NodeItem = std::optional<CollectionItem>;
/// Gives nothing for a node that holds no item.
using ReadNode = NodeItem (*)(const Object& node);

/// Follows one field from node to node. Damage ends the chain.
class NodeChain {
 public:
  NodeChain(const Store& store, Address first, std::string_view link)
      : runtime_(&store.runtime()), next_(first), link_(link) {}

  void restart(Address first) { next_ = first; }

  std::optional<Object> next() {
    const std::optional<Object> node = seen_.enter(*runtime_, std::exchange(next_, Address()));
    if (node) next_ = node->field(link_).address();
    return node;
  }

 private:
  const Runtime* runtime_;
  Address next_;
  std::string_view link_;
  SeenNodes seen_;
};

CollectionItems along(NodeChain chain, ReadNode read) {
  return [chain = std::move(chain), read]() mutable -> NodeItem {
    while (const std::optional<Object> node = chain.next()) {
      if (const NodeItem item = read(*node)) return item;
    }
    return std::nullopt;
  };
}

NodeItem item_in(const Object& node) {
  return CollectionItem{.value = node.field("item").address()};
}

/// A queue's nodes outlive their items, and a LinkedTransferQueue also has nodes for consumers.
NodeItem waiting_item_in(const Object& node) {
  const Address item = node.field("item").address();
  if (!item || item == node.address()) return std::nullopt;
  if (node.has_field("isData") && node.field("isData").integer() == 0) return std::nullopt;
  return CollectionItem{.value = item};
}

NodeItem entry_in(const Object& node) {
  return CollectionItem{node.field("key").address(), node.field("value").address()};
}

/// Null is no key or value in the concurrent maps: it marks headers and removed entries.
NodeItem concurrent_entry_in(const Object& node) {
  const CollectionItem entry{node.field("key").address(),
                             node.field(node.has_field("val") ? "val" : "value").address()};
  return entry.key && entry.value ? NodeItem(entry) : std::nullopt;
}

NodeItem weak_entry_in(const Object& node) {
  const Address key = node.field("referent").address();
  return key ? NodeItem({key, node.field("value").address()}) : std::nullopt;
}

enum class BinOrder { ascending, descending };

/// Walks a hash table. The nodes of a bin that has become a tree still form a chain.
class BinWalk {
 public:
  BinWalk(const Store& store, BinOrder order, ReadNode read)
      : store_(store),
        table_(store.array("table")),
        order_(order),
        read_(read),
        chain_(store, Address(), "next") {}

  NodeItem operator()() {
    while (true) {
      while (const std::optional<Object> node = chain_.next()) {
        if (const NodeItem item = read_(*node)) return item;
      }
      if (!moved_.empty()) {
        const Bin bin = moved_.back();
        moved_.pop_back();
        open(bin);
      } else if (opened_ < length_of(table_)) {
        const std::uint32_t count = opened_++;
        open({*table_, order_ == BinOrder::ascending ? count : table_->length() - 1 - count});
      } else {
        return std::nullopt;
      }
    }
  }

 private:
  struct Bin {
    Object table;
    std::uint32_t index;
  };

  void open(const Bin& bin) {
    const std::optional<Object> head =
        Object::at(store_.runtime(), bin.table.element(bin.index).address());
    if (!head) return;
    const std::string& type = head->java_class().name;
    if (type == "java.util.concurrent.ConcurrentHashMap$ForwardingNode") {
      // The map is growing, and this bin has been split between two of the next table.
      const std::optional<Object> next = reference_array(head->follow("nextTable"));
      if (length_of(next) != std::uint64_t{2} * bin.table.length()) {
        store_.fail("is being resized, but its next table is not twice as long");
      }
      moved_.push_back({*next, bin.index + bin.table.length()});
      moved_.push_back({*next, bin.index});
    } else if (type == "java.util.concurrent.ConcurrentHashMap$TreeBin") {
      chain_.restart(head->field("first").address());
    } else {
      chain_.restart(head->address());
    }
  }

  Store store_;
  std::optional<Object> table_;
  BinOrder order_;
  ReadNode read_;
  NodeChain chain_;
  std::uint32_t opened_ = 0;
  std::vector<Bin> moved_;
};

/// Walks a binary tree in order. A damaged node costs its subtree.
class TreeWalk {
 public:
  explicit TreeWalk(const Store& store)
      : runtime_(&store.runtime()), subtree_(store.field("root").address()) {}

  NodeItem operator()() {
    while (const auto node = seen_.enter(*runtime_, std::exchange(subtree_, Address()))) {
      subtree_ = node->field("left").address();
      above_.push_back(*node);
    }
    if (above_.empty()) return std::nullopt;
    const Object node = above_.back();
    above_.pop_back();
    subtree_ = node.field("right").address();
    return entry_in(node);
  }

 private:
  const Runtime* runtime_;
  Address subtree_;
  std::vector<Object> above_;
  SeenNodes seen_;
};

}  // namespace

CollectionItems linked_elements(const Store& store) {
  return along({store, store.field("first").address(), "next"}, item_in);
}

CollectionItems queued_elements(const Store& store) {
  return along({store, store.field("head").address(), "next"}, waiting_item_in);
}

CollectionItems concurrent_deque_elements(const Store& store) {
  // The head may lag behind the first node.
  Address first;
  NodeChain backwards(store, store.field("head").address(), "prev");
  while (const std::optional<Object> node = backwards.next()) first = node->address();
  return along({store, first, "next"}, waiting_item_in);
}

CollectionItems linked_entries(const Store& store) {
  return along({store, store.field("head").address(), "after"}, entry_in);
}

CollectionItems skip_list_entries(const Store& store) {
  const std::optional<Object> index = store.follow("head");
  return along({store, index ? index->field("node").address() : Address(), "next"},
               concurrent_entry_in);
}

CollectionItems tree_entries(const Store& store) {
  return TreeWalk(store);
}

CollectionItems hash_map_entries(const Store& store) {
  return BinWalk(store, BinOrder::ascending, entry_in);
}

CollectionItems hashtable_entries(const Store& store) {
  return BinWalk(store, BinOrder::descending, entry_in);
}

CollectionItems weak_entries(const Store& store) {
  return [bins = BinWalk(store, BinOrder::descending, weak_entry_in),
          null_key = store.placeholder("NULL_KEY")]() mutable {
    NodeItem entry = bins();
    if (entry && entry->key == null_key) entry->key = Address();
    return entry;
  };
}

CollectionItems concurrent_entries(const Store& store) {
  return BinWalk(store, BinOrder::ascending, concurrent_entry_in);
}

}  // namespace vmcore::collections
