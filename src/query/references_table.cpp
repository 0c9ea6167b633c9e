#include <utility>

#include "analysis/graph/link_names.hpp"
#include "query/heap_table.hpp"
#include "query/tables.hpp"

namespace vmcore::query {
namespace {

class ReferencesTable final : public HeapTable {
 public:
  explicit ReferencesTable(Context& context)
      : HeapTable(context, {{"source"}, {"target"}, {"via"}, {"strength"}},
                  ClassSet(context.runtime.classes().size(), 1)),
        maps_(
            context.runtime, context.findings,
            [&cells = context.cells](Address guess) { return cells.object_at(guess).has_value(); }),
        scanner_(maps_) {}

 private:
  struct Scanned {
    std::vector<Link> links;
    std::deque<HiddenLink> hidden;  // which the links point into
  };

  class Links final : public ObjectRows {
   public:
    explicit Links(ReferencesTable& table) : table_(table) {}

    std::size_t load(const HeapObject& object) override {
      own_.links.clear();
      own_.hidden.clear();
      table_.scanner_.scan(object, [&](Link link) {
        if (link.hidden != nullptr) link.hidden = &own_.hidden.emplace_back(*link.hidden);
        own_.links.push_back(link);
      });
      links_ = own_.links;
      return links_.size();
    }

    /// To scan a large array for each of its elements would take quadratic time.
    std::size_t load_again(const HeapObject& object) override {
      constexpr std::size_t kFewestKept = 64;
      if (const auto kept = table_.kept_.find(object.address); kept != table_.kept_.end()) {
        links_ = kept->second.links;
      } else if (load(object) >= kFewestKept) {
        links_ = table_.kept_.emplace(object.address, std::exchange(own_, {})).first->second.links;
      }
      return links_.size();
    }

    Cell cell(const HeapObject& object, std::size_t row, std::size_t column) override {
      Context& context = table_.context();
      if (column == 1) return context.cells.of_address(links_[row].target);
      if (column == 3) return name_of(links_[row].strength);
      return context.cells.of_text(name_link(context.runtime, object, links_[row]));
    }

   private:
    ReferencesTable& table_;
    Scanned own_;
    std::span<const Link> links_;
  };

  std::unique_ptr<ObjectRows> object_rows() override { return std::make_unique<Links>(*this); }

  LinkMaps maps_;
  LinkScanner scanner_;
  std::map<Address, Scanned> kept_;
};

}  // namespace

std::unique_ptr<VirtualTable> open_references_table(Context& context) {
  return std::make_unique<ReferencesTable>(context);
}

}  // namespace vmcore::query
