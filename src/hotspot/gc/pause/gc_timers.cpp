#include "hotspot/gc/pause/gc_timers.hpp"

#include <algorithm>
#include <unordered_set>

#include "hotspot/vm/flags.hpp"

namespace vmcore::hotspot {
namespace {

/// A GCPhase is a title, a level, a start and an end, with a vtable before or a type after.
struct PhaseLayout {
  std::size_t title_word;
  std::size_t words_in_instant;  ///< two in a VM with the flight recorder
  std::size_t words() const { return 3 + 2 * words_in_instant; }
};

constexpr std::array<PhaseLayout, 4> kPhaseLayouts{{{0, 2}, {1, 2}, {0, 1}, {1, 1}}};

class TimerSearch {
 public:
  explicit TimerSearch(const Vm& vm) : vm_(vm), memory_(vm.memory()) {
    const Capability fields = vm.capability("gc_timers");
    length_ = fields.member("GrowableArrayBase::_len").offset;
    data_ = fields.member("GrowableArray<int>::_data").offset;
    // A list of one phase fits either width.
    if (std::ranges::find(vm.vm_flags().all(), "StartFlightRecording", &Setting::name) ==
        vm.vm_flags().all().end())
      std::ranges::reverse(layouts_);
  }

  void try_word(Address word) {
    constexpr std::uint64_t kListWithin = 8 * kWord;
    if (word.value() % kWord != 0 || !pointed_to_.insert(word).second) return;
    try_list(word);
    for (const Address member : words_of(vm_, word, kListWithin)) try_list(member);
  }

  std::vector<GcTimer> timers;

 private:
  void try_list(Address list) {
    constexpr std::int32_t kMostPhases = 4096;
    const Bytes header = list.value() % kWord == 0 ? memory_.view(list) : Bytes();
    if (header.size() < std::max(length_, data_) + kWord) return;
    const auto count = load<std::int32_t>(&header[length_]);
    const auto data = load<Address>(&header[data_]);
    if (count <= 0 || count > kMostPhases || !lists_.insert(data).second) return;
    for (const PhaseLayout& layout : layouts_) {
      GcTimer timer = read_phases(data, count, layout);
      if (timer.empty()) continue;
      timers.push_back(std::move(timer));
      return;
    }
    lists_.erase(data);
  }

  /// Empty unless every entry fits.
  GcTimer read_phases(Address data, std::size_t count, PhaseLayout layout) const {
    constexpr std::uint32_t kDeepestLevel = 8;
    const Bytes bytes = memory_.view(data);
    if (bytes.size() < count * layout.words() * kWord) return {};
    GcTimer timer;
    std::int64_t earliest = 1;
    for (std::size_t i = 0; i < count; ++i) {
      const auto word = [&](std::size_t index) {
        return load<std::int64_t>(&bytes[(i * layout.words() + layout.title_word + index) * kWord]);
      };
      const std::string_view title = title_at(Address(word(0)));
      const auto level = static_cast<std::uint32_t>(word(1));
      const std::int64_t start = word(2);
      const std::int64_t end = word(2 + layout.words_in_instant);
      if (title.empty() || level > (i == 0 ? 0 : kDeepestLevel) || start < earliest ||
          (end != 0 && end < start)) {
        // The list grows before its new entry is written.
        return i + 1 == count && i > 1 ? timer : GcTimer();
      }
      earliest = start;
      if (i == 0 && !title.starts_with("GC Pause") && !title.starts_with("Pause") &&
          !title.starts_with("Concurrent")) {
        return {};
      }
      timer.push_back({title, end == 0});
    }
    return timer;
  }

  std::string_view title_at(Address address) const {
    constexpr std::size_t kLongest = 100;
    const std::string_view bytes = as_text(memory_.view(address)).substr(0, kLongest);
    const std::string_view text = bytes.substr(0, bytes.find('\0'));
    const auto is_printable = [](char each) { return each >= ' ' && each <= '~'; };
    return text.size() < bytes.size() && std::ranges::all_of(text, is_printable) ? text : "";
  }

  const Vm& vm_;
  const AddressSpace& memory_;
  std::array<PhaseLayout, kPhaseLayouts.size()> layouts_ = kPhaseLayouts;
  std::uint64_t length_ = 0;
  std::uint64_t data_ = 0;
  std::unordered_set<Address> pointed_to_;
  std::unordered_set<Address> lists_;
};

}  // namespace

std::vector<Address> words_of(const Vm& vm, Address structure, std::uint64_t bytes) {
  const Bytes stored = vm.memory().view(structure);
  std::vector<Address> words(std::min(stored.size(), bytes) / kWord);
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = load<Address>(&stored[i * kWord]);
  return words;
}

std::vector<GcTimer> find_gc_timers(const Vm& vm, std::span<const Address> words) {
  TimerSearch search(vm);
  for (const Address word : words) search.try_word(word);
  return std::move(search.timers);
}

}  // namespace vmcore::hotspot
