#include "hotspot/vm/thread_records.hpp"

#include <algorithm>
#include <cctype>

#include "base/only_match.hpp"

namespace vmcore::hotspot {

namespace {

/// Such as "VM Thread", "GC Thread#0" or "Gang worker#1 (Parallel GC Threads)".
bool is_like_thread_name(std::string_view text) {
  constexpr std::size_t kShortest = 5;
  const auto is_usual = [](unsigned char each) {
    return std::isalnum(each) != 0 ||
           std::string_view(" #()-_").find(static_cast<char>(each)) != std::string_view::npos;
  };
  return text.size() >= kShortest && text[0] >= 'A' && text[0] <= 'Z' &&
         std::ranges::all_of(text, is_usual);
}

}  // namespace

ThreadRecords::ThreadRecords(const Vm& vm) : process_(vm.process()) {
  const Capability fields = vm.capability("vm_threads");
  // Most releases export this field of every Thread under its subclass.
  os_thread_ = fields.member("JavaThread::_osthread");
  pthread_ = fields.member("OSThread::_pthread_id");
  name_ = fields.member("NamedThread::_name");
}

Address ThreadRecords::pthread_of(Address record) const {
  const auto os_thread = process_.memory.try_read<Address>(record + os_thread_.offset);
  if (!os_thread) return {};
  return process_.memory.try_read<Address>(*os_thread + pthread_.offset).value_or(Address());
}

const OsThread* ThreadRecords::os_thread_of(Address record) const {
  const Address pthread = pthread_of(record);
  const auto found = std::ranges::find_if(
      process_.threads, [&](const OsThread& each) { return each.pthread.contains(pthread); });
  return found != process_.threads.end() ? &*found : nullptr;
}

std::vector<Address> ThreadRecords::records_of(const OsThread& thread) const {
  // The C library's own record of a thread holds its start argument and its thread-local values.
  // The VM's record is among them, and leads back here.
  std::vector<Address> records;
  for (std::uint64_t at = 0; at < thread.pthread.size(); at += kWord) {
    const auto record = process_.memory.try_read<Address>(thread.pthread.begin + at);
    if (record && thread.pthread.contains(pthread_of(*record)) &&
        std::ranges::find(records, *record) == records.end()) {
      records.push_back(*record);
    }
  }
  return records;
}

std::string ThreadRecords::name_of(const OsThread& thread) const {
  constexpr std::size_t kLongestName = 64;
  const AddressSpace& memory = process_.memory;
  OnlyMatch<std::string_view> found;
  for (const Address record : records_of(thread)) {
    // Not every Thread is a NamedThread, so the field may be something else.
    const Address text = memory.try_read<Address>(record + name_.offset).value_or(Address());
    const std::string_view bytes = as_text(memory.view(text)).substr(0, kLongestName);
    const std::string_view name = bytes.substr(0, bytes.find('\0'));
    if (name.size() < bytes.size() && is_like_thread_name(name)) found.offer(name);
  }
  return std::string(found.get().value_or(""));
}

}  // namespace vmcore::hotspot
