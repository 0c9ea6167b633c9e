#include <algorithm>
#include <cctype>

#include "base/only_match.hpp"
#include "hotspot/gc/pause/gc_threads.hpp"
#include "hotspot/vitals/vitals.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "vmcore/elf/native_code.hpp"

namespace vmcore::hotspot {
namespace {

/// The VM thread keeps the text of its event on its stack, and appends " done" afterwards.
std::string operation_on_stack(const GcThread& vm_thread) {
  constexpr std::string_view kLead = " VM operation: ";
  constexpr std::size_t kLongestEvent = 256;
  const std::string_view stack(reinterpret_cast<const char*>(vm_thread.stack.data()),
                               vm_thread.stack.size() * kWord);
  std::vector<std::string_view> events;
  for (std::size_t at = stack.find(kLead); at != std::string_view::npos;
       at = stack.find(kLead, at + 1)) {
    const std::string_view text = stack.substr(at + kLead.size(), kLongestEvent);
    events.push_back(text.substr(0, text.find('\0')));
  }
  // The buffer in which the text was put together holds a copy, which may be cut.
  std::ranges::stable_sort(events, std::greater(), &std::string_view::size);
  events.resize(std::min<std::size_t>(events.size(), 16));
  for (const std::string_view event : events) {
    const auto ends_it = [&](std::string_view other) {
      return other.starts_with(event) && other.ends_with(" done");
    };
    if (event.empty() || std::ranges::any_of(events, ends_it)) continue;
    return {event.begin(), std::ranges::find_if_not(event, [](unsigned char each) {
              return std::isalnum(each) != 0 || each == '_';
            })};
  }
  return {};
}

/// False only if the VM has not asked this thread to stop. JDK 8 asks all threads at once.
bool may_be_polled(const Capability& fields, const StructPtr& thread) {
  constexpr std::int64_t kArmedWord = 1;
  constexpr std::int64_t kArmedPage = 8;
  if (const auto data = fields.optional_member("Thread::_poll_data")) {
    const Member word = fields.member("SafepointMechanism::ThreadData::_polling_word");
    return (thread.embedded(*data).integer(word) & kArmedWord) != 0;
  }
  const auto page = fields.optional_member("Thread::_polling_page");
  return !page || (thread.integer(*page) & kArmedPage) != 0;
}

/// A thread that waits for another to answer its handshake spins in the VM. Without the polling
/// words, which show that one was asked for, only its native frames tell that from other work.
void add_direct_handshake(const Vm& vm, bool has_polling_words, PendingOperation& operation) {
  constexpr std::size_t kSearchedBytes = 2048;
  OnlyMatch<const ThreadRecord*> spinning;
  for (const ThreadRecord& record : vm.thread_list()) {
    if ((record.in_vm || record.is_blocked) && record.last_java_sp && record.os_thread != nullptr &&
        !record.os_thread->futex_wait)
      spinning.offer(&record);
  }
  const ThreadRecord* requester = spinning.get().value_or(nullptr);
  if (requester == nullptr) return;
  const Registers& registers = requester->os_thread->registers;
  if (!has_polling_words) {
    const elf::NativeCode& code = vm.native_code();
    if (std::ranges::none_of(code.unwind({registers}).frames, [&](const elf::NativeFrame& frame) {
          return code.locate(frame).symbol.starts_with("Handshake::execute");
        }))
      return;
  }
  const std::string_view stack = as_text(vm.memory().view(registers.sp)).substr(0, kSearchedBytes);
  std::erase_if(operation.late_threads, [&](const Address& target) {
    return stack.find(std::string_view(reinterpret_cast<const char*>(&target), kWord)) ==
           std::string_view::npos;
  });
  operation.is_handshake = true;
  if (!operation.late_threads.empty()) operation.requester = requester->thread.address();
}

}  // namespace

std::string VmVitals::running_operation() const {
  const std::vector<GcThread> threads = read_gc_threads(vm_);
  const auto vm_thread = std::ranges::find_if(threads, &GcThread::is_vm_thread);
  return vm_thread != threads.end() ? operation_on_stack(*vm_thread) : "";
}

std::optional<PendingOperation> VmVitals::pending_operation(const OsThread* signalled) const {
  const Capability fields = vm_.capability("safepoint_polls");
  PendingOperation operation{.has_timed_out = signalled != nullptr};
  for (const ThreadRecord& record : vm_.thread_list()) {
    if (signalled != nullptr ? record.os_thread == signalled
                             : record.in_java && may_be_polled(fields, record.thread))
      operation.late_threads.push_back(record.thread.address());
  }
  if (operation.late_threads.empty()) return std::nullopt;

  const std::vector<GcThread> threads = read_gc_threads(vm_);
  const auto vm_thread = std::ranges::find_if(threads, &GcThread::is_vm_thread);
  // It spins or naps while it waits for threads in Java code, and sleeps on a futex when idle.
  if (vm_thread == threads.end()) return std::nullopt;
  if (vm_thread->os_thread->futex_wait) {
    add_direct_handshake(vm_, fields.has("Thread::_poll_data"), operation);
    return operation.requester && signalled == nullptr ? std::optional(operation) : std::nullopt;
  }
  operation.name = operation_on_stack(*vm_thread);
  // Periodic safepoints have no event. Only a polling page is armed for nothing but a stop.
  if (operation.name.empty() && !fields.has("Thread::_polling_page")) return std::nullopt;
  operation.is_handshake = operation.name.starts_with("Handshake");

  const std::optional<double> now = seconds("sun.os.hrt.ticks");
  const std::optional<double> begin = uptime_at_last_safepoint();
  if (now && begin && !operation.is_handshake) operation.seconds = std::max(*now - *begin, 0.0);
  return operation;
}

}  // namespace vmcore::hotspot
