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
  class Links final : public ObjectRows {
   public:
    explicit Links(ReferencesTable& table) : table_(table) {}

    std::size_t load(const HeapObject& object) override {
      links_.clear();
      hidden_.clear();
      table_.scanner_.scan(object, [&](Link link) {
        if (link.hidden != nullptr) link.hidden = &hidden_.emplace_back(*link.hidden);
        links_.push_back(link);
      });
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
    std::vector<Link> links_;
    std::deque<HiddenLink> hidden_;
  };

  std::unique_ptr<ObjectRows> object_rows() override { return std::make_unique<Links>(*this); }

  LinkMaps maps_;
  LinkScanner scanner_;
};

}  // namespace

std::unique_ptr<VirtualTable> open_references_table(Context& context) {
  return std::make_unique<ReferencesTable>(context);
}

}  // namespace vmcore::query
