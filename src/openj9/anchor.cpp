#include "openj9/anchor.hpp"

#include <algorithm>
#include <set>

#include "openj9/limits.hpp"
#include "vmcore/openj9/openj9.hpp"

namespace vmcore::openj9 {
namespace {

struct RasStart {
  std::array<char, kWord> eyecatcher;
  std::uint64_t bit_patterns;
  std::int32_t version;
  std::int32_t length;
  Address blob;
};

/// The eyecatcher's text is also in the VM's code, and in every tool that looks for it.
std::optional<Anchor> anchor_at(const AddressSpace& memory, Address address) {
  constexpr std::uint64_t kBitPatterns = 0xaa55aa55aa55aa55;
  constexpr std::int32_t kFirstWithBlob = 2 << 16;
  constexpr std::int32_t kLongest = 1 << 16;
  const auto ras = address.value() % kWord == 0 ? memory.try_read<RasStart>(address) : std::nullopt;
  if (!ras || ras->bit_patterns != kBitPatterns || ras->version <= 0 ||
      ras->length < static_cast<std::int32_t>(sizeof(RasStart)) || ras->length > kLongest) {
    return std::nullopt;
  }
  const bool is_marker = ras->blob.value() >= ~std::uint64_t{1};
  return Anchor{address, ras->length,
                ras->version < kFirstWithBlob || is_marker ? Address() : ras->blob};
}

class AnchorSearch {
 public:
  AnchorSearch(const AddressSpace& memory, const std::function<bool(const Anchor&)>& accept)
      : memory_(memory), accept_(accept) {}

  /// Looks at the first `bytes` of a segment. Returns whether the search is over.
  bool ends_in(const Segment& segment, std::uint64_t bytes) {
    constexpr std::string_view kEyecatcher("J9VMRAS\0", kWord);
    for (std::uint64_t from = 0; segment.data != nullptr && from < bytes;) {
      const auto* hit = static_cast<const std::uint8_t*>(
          memmem(segment.data + from, bytes - from, kEyecatcher.data(), kEyecatcher.size()));
      if (hit == nullptr) break;
      const std::uint64_t offset = hit - segment.data;
      from = offset + kEyecatcher.size();
      const std::optional<Anchor> anchor = anchor_at(memory_, segment.range.begin + offset);
      if (!anchor || !offered_.insert(anchor->address).second) continue;
      if (accept_(*anchor) || offered_.size() == J9Limits::kAnchors) return true;
    }
    return false;
  }

 private:
  const AddressSpace& memory_;
  const std::function<bool(const Anchor&)>& accept_;
  std::set<Address> offered_;
};

}  // namespace

bool has_vm_library(const Process& process) {
  return std::ranges::any_of(process.modules, [](const Module& each) {
    return each.name().starts_with("libj9vm") && each.name().ends_with(".so");
  });
}

bool has_anchor(const Process& process) {
  bool is_found = false;
  find_anchors(process, [&](const Anchor& /*anchor*/) { return is_found = true; });
  return is_found;
}

void find_anchors(const Process& process, const std::function<bool(const Anchor&)>& accept) {
  // The VM puts it at a low address: on a page of its own, or early in the area for its classes.
  constexpr std::uint64_t kLikelyBytes = 1U << 20;
  AnchorSearch search(process.memory, accept);
  std::uint64_t searched = 0;
  for (const Segment& segment : process.memory.segments()) {
    if (!segment.writable || segment.data == nullptr) continue;
    const std::uint64_t bytes = std::min(segment.range.size(), kLikelyBytes);
    if (search.ends_in(segment, bytes)) return;
    searched += bytes;
    if (searched >= J9Limits::kQuickSearchBytes) break;
  }
  // A list of libraries that lacks the VM's is not worth gigabytes of reading.
  if (!process.modules.empty() && !has_vm_library(process)) return;
  for (const Segment& segment : process.memory.segments()) {
    if (search.ends_in(segment, segment.range.size())) return;
  }
}

}  // namespace vmcore::openj9
