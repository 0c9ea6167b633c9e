#include "native_image/fields/layout_rule.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace vmcore::native_image {

void InstanceLayout::place(Declaration& fields) {
  using enum JavaKind;
  std::deque<JavaField*> waiting;
  for (const JavaKind kind :
       {reference, float64, int64, float32, int32, char16, int16, int8, boolean}) {
    for (JavaField& field : fields) {
      if (field.kind == kind) waiting.push_back(&field);
    }
  }
  const auto is_unaligned = [&](const JavaField* field) {
    return rule_ == LayoutRule::appends && end_ % size_of(field->kind) != 0;
  };
  while (!waiting.empty()) {
    const auto next = std::ranges::partition_point(waiting, is_unaligned);
    if (next == waiting.end()) {
      ++end_;
      continue;
    }
    (*next)->offset = place(size_of((*next)->kind));
    waiting.erase(next);
  }
}

std::uint32_t InstanceLayout::place(std::uint32_t bytes) {
  const auto aligned = [&](std::uint32_t at) {
    return static_cast<std::uint32_t>(align_up(at, bytes));
  };
  auto best = gaps_.end();
  for (auto gap = gaps_.begin(); rule_ == LayoutRule::fills_gaps && gap != gaps_.end(); ++gap) {
    if (aligned(gap->begin) + bytes <= gap->end &&
        (best == gaps_.end() || gap->end - gap->begin < best->end - best->begin))
      best = gap;
  }
  if (best == gaps_.end()) {
    best = gaps_.insert(gaps_.end(), {end_, aligned(end_) + bytes});
    end_ = best->end;
  }
  const std::uint32_t offset = aligned(best->begin);
  const Gap after{offset + bytes, std::exchange(best->end, offset)};
  gaps_.insert(best + 1, after);
  std::erase_if(gaps_, [](const Gap& each) { return each.begin == each.end; });
  return offset;
}

}  // namespace vmcore::native_image
