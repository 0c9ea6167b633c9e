#include "native_image/threads/thread_list.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace vmcore::native_image {

ThreadList::ThreadList(const Vm& vm) : vm_(vm) {
  read_descriptions();
  isolate_offset_ = offset_of("VMThreads.Isolate");
  allocation_offset_ = offset_of("VMThreads.unalignedIsolateThreadMemory");
  next_offset_ = offset_of("VMThreads.next");
  const std::vector<Address> list = find_list();
  if (list.empty() && vm.process().bytes_cut_off != 0)
    throw MissingMemory(vm.image().base,
                        "the VM's list of threads is not in what remains of the core");
  if (list.empty()) throw CorruptData(vm.image().base, "the VM's list of threads is not found");
  if (const Address next(vm.image().word(list.back() + next_offset_)); next) {
    const bool is_in_core = vm.memory().presence(next) != Presence::cut_off;
    vm.findings().add(
        {FindingKind::bad_thread_list, is_in_core ? Severity::corrupt : Severity::inconclusive,
         list.back(),
         fmt::format("the list of threads leads to {}, where no other thread is", next)});
  }
  std::map<Address, const OsThread*> by_sp;
  for (const OsThread& each : vm.process().threads) by_sp.emplace(each.registers.sp, &each);
  for (const Address each : list | std::views::reverse) {
    vm.findings().attempt("a thread", [&] {
      IsolateThread& thread = threads_.emplace_back(read_thread(each));
      // A stack that overflowed has its sp just below its end.
      const auto above = by_sp.lower_bound(thread.stack.end);
      if (above != by_sp.begin() &&
          std::prev(above)->first + kSmallestPageBytes >= thread.stack.begin)
        thread.os_thread = std::prev(above)->second;
    });
  }
}

/// Of a VMThreadLocalInfo's numbers, only the offset differs in all of them.
void ThreadList::read_descriptions() {
  const Image& image = vm_.image();
  const std::vector<Address> infos = vm_.hubs().instances_of(".threadlocal.VMThreadLocalInfo");
  const std::uint64_t bytes = infos.empty() ? 0 : image.size_of(infos.front());
  for (std::uint64_t field = kWord; field < bytes && offsets_.empty(); field += 4) {
    const auto offset_in = [&](Address info) {
      return vm_.memory().read<std::uint32_t>(info + field);
    };
    std::set<std::uint32_t> distinct;
    for (const Address info : infos) distinct.insert(offset_in(info));
    if (distinct.size() != infos.size() || *distinct.rbegin() > UINT16_MAX) continue;
    record_bytes_ = *distinct.rbegin() + kWord;
    for (const Address info : infos) {
      for (const Address name : vm_.held_by(info, "java.lang.String"))
        offsets_.emplace(image.text_of(name), offset_in(info));
      for (const Address hub : vm_.held_by(info, "java.lang.Class")) {
        const JavaClass* kind = vm_.classes().at(hub);
        if (kind != nullptr && kind->name.ends_with(".FastThreadLocalObject"))
          reference_offsets_.push_back(offset_in(info));
      }
    }
  }
  std::ranges::sort(reference_offsets_);
}

std::uint32_t ThreadList::offset_of(std::string_view name) const {
  auto found = offsets_.find(name);
  if (found == offsets_.end()) found = offsets_.find(fmt::format("{}TL", name));
  if (found != offsets_.end()) return found->second;
  throw CorruptData(vm_.image().first_chunk,
                    fmt::format("the image does not describe the thread local {}", name));
}

/// It knows its isolate, and the block of malloc in which it was aligned.
bool ThreadList::is_thread(Address candidate) const {
  constexpr std::uint64_t kMostPadding = 256;
  const Image& image = vm_.image();
  return candidate && candidate.value() % kWord == 0 &&
         image.word(candidate + isolate_offset_) == image.base.value() &&
         candidate.value() - image.word(candidate + allocation_offset_) < kMostPadding;
}

std::vector<Address> ThreadList::chain_from(Address first) const {
  std::vector<Address> chain;
  std::set<Address> seen;
  for (Address each = first;
       is_thread(each) && seen.size() < Limits::kThreads && seen.insert(each).second;
       each = Address(vm_.image().word(each + next_offset_)))
    chain.push_back(each);
  return chain;
}

/// Its head is one of the unnamed static fields. Others may hold a single thread.
std::vector<Address> ThreadList::find_list() {
  constexpr std::uint64_t kLargestStatics = 1U << 20;
  std::vector<Address> longest;
  std::set<Address> tried;
  for (const Address array : vm_.image_heap().large_byte_arrays()) {
    const Segment* segment = vm_.memory().segment_at(array);
    const std::uint64_t size =
        segment != nullptr && segment->writable ? vm_.image().size_of(array) : 0;
    const Bytes bytes = vm_.memory().view(array);
    for (std::uint64_t at = kArrayHeaderBytes;
         at + kWord <= std::min(size, bytes.size()) && size < kLargestStatics; at += kWord) {
      const auto first = load<Address>(&bytes[at]);
      if (first.value() >> 56 != 0 || !is_thread(first) || tried.contains(first)) continue;
      const std::vector<Address> chain = chain_from(first);
      tried.insert(chain.begin(), chain.end());
      if (chain.size() <= longest.size()) continue;
      longest = chain;
      primitive_statics_ = array;
    }
  }
  return longest;
}

IsolateThread ThreadList::read_thread(Address address) const {
  constexpr std::int32_t kStatusInJava = 1;
  const AddressSpace& memory = vm_.memory();
  const auto pointer = [&](std::string_view name) {
    return memory.pointer(address + offset_of(name));
  };
  return {address,
          memory.read<std::int32_t>(address + offset_of("StatusSupport.status")) == kStatusInJava,
          {pointer("VMThreads.StackEnd"), pointer("VMThreads.StackBase")},
          pointer("JavaFrameAnchors.lastAnchor"),
          memory.read<Tlab>(address + offset_of("ThreadLocalAllocation.regularTLAB"))};
}

Address ThreadList::object_of(const IsolateThread& thread) const {
  return vm_.reference(thread.address + offset_of("PlatformThreads.currentThread"));
}

}  // namespace vmcore::native_image
