// Few releases export their Mutex. One that is owned is known by its owner, which must be a thread,
// and by its name. Up to JDK 12 it has a lock word, the owner, queues of ParkEvents and the name
// itself. Later it has the owner, a pthread mutex and condition, and a pointer to the name.

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "hotspot/vitals/vitals.hpp"
#include "hotspot/vm/thread_records.hpp"
#include "hotspot/vm/variables.hpp"

namespace vmcore::hotspot {
namespace {

/// Such as "Heap_lock" or "MethodCompileQueue_lock"; empty for any other text.
std::string lock_name_at(const AddressSpace& memory, Address address) {
  constexpr std::size_t kLongest = 64;
  const std::string_view bytes = as_text(memory.view(address)).substr(0, kLongest);
  const std::string_view name = bytes.substr(0, bytes.find('\0'));
  const auto is_letter = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  const bool is_name = name.size() < bytes.size() &&
                       (name.find("_lock") != std::string_view::npos ||
                        name.find("Lock") != std::string_view::npos) &&
                       std::ranges::all_of(name, is_letter);
  return std::string(is_name ? name : "");
}

class MutexFinder {
 public:
  explicit MutexFinder(const Vm& vm) : vm_(vm), memory_(vm.memory()), records_(vm) {}

  std::optional<OwnedMutex> owned_at(Address address) const {
    const auto words = memory_.try_read<std::array<Address, 4>>(address);
    if (!words) return std::nullopt;
    if (const OsThread* owner = records_.os_thread_of(words->at(0)))
      return with_pthread_mutex(address, owner);
    const OsThread* owner =
        (words->at(0).value() & 1) != 0 ? records_.os_thread_of(words->at(1)) : nullptr;
    return owner != nullptr ? with_park_events(address, owner, *words) : std::nullopt;
  }

 private:
  std::optional<OwnedMutex> with_pthread_mutex(Address address, const OsThread* owner) const {
    // A pthread mutex has 40 or 48 bytes, by CPU.
    for (const std::uint64_t offset : {12 * kWord, 13 * kWord}) {
      OwnedMutex mutex{
          lock_name_at(memory_, memory_.try_read<Address>(address + offset).value_or(Address())),
          address, owner};
      if (mutex.name.empty()) continue;
      add_waiters({address + kWord, address + 2 * kWord}, mutex);
      return mutex;
    }
    return std::nullopt;
  }

  std::optional<OwnedMutex> with_park_events(Address address, const OsThread* owner,
                                             const std::array<Address, 4>& words) const {
    constexpr std::uint64_t kNameOffset = 49;
    constexpr std::uint64_t kNameOffsetInJdk8 = 56;
    constexpr std::uint64_t kEventBytes = 256;
    OwnedMutex mutex{lock_name_at(memory_, address + kNameOffset), address, owner};
    if (mutex.name.empty()) mutex.name = lock_name_at(memory_, address + kNameOffsetInJdk8);
    if (mutex.name.empty()) return std::nullopt;
    std::vector<Address> events{Address(words[0].value() & ~(kEventBytes - 1)), words[2], words[3]};
    std::unordered_set<Address> seen;
    while (!events.empty() && seen.size() <= vm_.process().threads.size()) {
      const Address event = events.back();
      events.pop_back();
      const auto fields = memory_.try_read<std::array<Address, kEventBytes / kWord>>(event);
      if (!fields || !seen.insert(event).second) continue;
      add_waiters({event, event + kEventBytes}, mutex);
      // The link to the next is its only pointer to another ParkEvent, which has the same vtable.
      std::ranges::copy_if(*fields, std::back_inserter(events), [&](Address each) {
        return each.value() % kEventBytes == 0 &&
               memory_.try_read<Address>(each) == fields->front();
      });
    }
    return mutex;
  }

  void add_waiters(AddressRange futexes, OwnedMutex& mutex) const {
    for (const OsThread& thread : vm_.process().threads) {
      if (thread.futex_wait && futexes.contains(thread.futex_wait->word) && &thread != mutex.owner)
        mutex.waiters.push_back(&thread);
    }
  }

  const Vm& vm_;
  const AddressSpace& memory_;
  ThreadRecords records_;
};

}  // namespace

const std::vector<OwnedMutex>& VmVitals::owned_mutexes() const {
  return owned_mutexes_.get([&] {
    const MutexFinder finder(vm_);
    auto mutexes = std::make_unique<std::vector<OwnedMutex>>();
    std::unordered_set<Address> seen;
    for (const Variable& variable : read_variables(vm_)) {
      if (vm_.libjvm().range.contains(variable.word)) continue;
      std::optional<OwnedMutex> mutex = finder.owned_at(variable.word);
      if (mutex && seen.insert(variable.word).second) mutexes->push_back(std::move(*mutex));
    }
    std::ranges::sort(*mutexes, {}, &OwnedMutex::name);
    return mutexes;
  });
}

}  // namespace vmcore::hotspot
