#include "hotspot/gc/pause/gc_threads.hpp"

#include <algorithm>

#include "hotspot/vm/thread_records.hpp"
#include "vmcore/cpu/cpu.hpp"

namespace vmcore::hotspot {
namespace {

std::vector<Address> live_stack_words(const AddressSpace& memory, const OsThread& thread) {
  constexpr std::uint64_t kMostBytes = 256U << 10;
  const Address start(align_up(thread.registers.sp.value(), kWord) -
                      thread.registers.cpu->red_zone_bytes);
  const Bytes bytes = memory.view(start);
  // The C library's record of the thread lies above its stack.
  const std::uint64_t size = std::min({bytes.size(), thread.pthread.begin - start, kMostBytes});
  std::vector<Address> words(size / kWord);
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = load<Address>(&bytes[i * kWord]);
  return words;
}

void sort_uniquely(std::vector<Address>& words) {
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
}

}  // namespace

std::vector<Address> GcThread::words() const {
  std::vector<Address> all = stack;
  all.insert(all.end(), registers.begin(), registers.end());
  sort_uniquely(all);
  return all;
}

std::vector<GcThread> read_gc_threads(const Vm& vm) {
  constexpr std::size_t kMostThreads = 4096;
  const ThreadRecords records(vm);
  std::vector<GcThread> threads;
  for (const OsThread& thread : vm.process().threads) {
    const std::string name = records.name_of(thread);
    if (name.empty() || threads.size() == kMostThreads) continue;
    const auto& general = thread.registers.general;
    threads.push_back({name == "VM Thread", std::vector<Address>(general.begin(), general.end()),
                       live_stack_words(vm.memory(), thread), &thread});
  }
  return threads;
}

std::vector<Address> addresses_in_use(std::span<const GcThread> threads, AddressRange heap) {
  std::vector<Address> addresses;
  for (const GcThread& thread : threads) {
    std::ranges::copy_if(thread.words(), std::back_inserter(addresses),
                         [&](Address word) { return heap.contains(word); });
  }
  sort_uniquely(addresses);
  return addresses;
}

}  // namespace vmcore::hotspot
