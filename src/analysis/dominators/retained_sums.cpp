#include "analysis/dominators/retained_sums.hpp"

namespace vmcore {

RetainedSums::RetainedSums(std::span<const Node> dominators, std::uint64_t heap_bytes,
                           unsigned jobs)
    : dominators_(dominators),
      awaited_(dominators.size()),
      words_{FlatArray<std::uint32_t>(dominators.size())} {
  if (heap_bytes / sizeof(std::uint64_t) > UINT32_MAX)
    words_.high = FlatArray<std::uint16_t>(dominators.size());
  for_each_range(dominators.size(), jobs, [&](Node first, Node end) {
    struct Children {
      Node of = kTop;
      std::uint32_t count = 0;
    };
    std::array<Children, 256> gathered{};
    const auto hand_in = [&](Children children) {
      if (children.count != 0) awaited_.shared(children.of) += children.count;
    };
    for (const Node above : dominators.subspan(first, end - first)) {
      if (above == kUnreached) continue;
      Children& place = gathered[above % gathered.size()];
      if (place.of != above) {
        load_early(&awaited_[above]);
        hand_in(std::exchange(place, {above}));
      }
      ++place.count;
    }
    std::ranges::for_each(gathered, hand_in);
  });
  Adder top(*this);
  top.add(kTop, 0);
  top.flush();
}

void RetainedSums::Adder::flush() {
  for (Delivery& each : waiting_) {
    for (Delivery next = std::exchange(each, {}); next.count != 0;) next = deliver(next);
  }
}

}  // namespace vmcore
