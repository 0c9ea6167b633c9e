#include "hotspot/vm/thread_list.hpp"

#include <unordered_map>
#include <unordered_set>

#include <map>
#include "hotspot/vm/root_field.hpp"
#include "hotspot/vm/thread_records.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {
namespace {

void list_threads(const Capability& fields, std::vector<StructPtr>& threads) {
  ChainGuard guard("the list of threads", Limits::kThreads);
  if (fields.has("ThreadsSMRSupport::_java_thread_list")) {
    const StructPtr list = fields.static_pointer("ThreadsSMRSupport::_java_thread_list");
    const std::uint64_t count = checked_count(list.integer(fields.member("ThreadsList::_length")),
                                              Limits::kThreads, list.address(), "the thread count");
    const StructPtr array = list.follow(fields.member("ThreadsList::_threads"));
    for (std::uint64_t i = 0; i < count; ++i) {
      const StructPtr thread = array.follow_element(i);
      if (!guard.visit(thread.address())) {
        throw CorruptData(array.address(),
                          fmt::format("the list at {} has a null entry", array.address()));
      }
      threads.push_back(thread);
    }
    return;
  }
  const Member next = fields.member("JavaThread::_next");
  for (StructPtr thread = fields.static_pointer("Threads::_thread_list");
       guard.visit(thread.address()); thread = thread.follow(next)) {
    threads.push_back(thread);
  }
  // This list has the newest first.
  std::ranges::reverse(threads);
}

/// A running Java thread and its java.lang.Thread point to each other.
bool is_running_java_thread(const Vm& vm, const Capability& fields, const StructPtr& thread) {
  bool is_running = false;
  Findings other_kind_of_thread;
  other_kind_of_thread.attempt("a thread", [&] {
    const std::int64_t state = thread.integer(fields.member("JavaThread::_thread_state"));
    const Object object(vm, RootField(fields, "JavaThread::_threadObj").read(vm, thread));
    is_running = state > fields.constant("_thread_new") &&
                 object.field("eetop").address() == thread.address();
  });
  return is_running;
}

/// A list that is zeroed or cut short leaves no other trace than the VM's count. The threads that
/// it lacks are then found from their registers.
void add_unlisted_threads(const Vm& vm, const Capability& fields, bool is_readable,
                          std::vector<StructPtr>& threads) {
  std::unordered_set<Address> listed;
  for (const StructPtr& thread : threads) listed.insert(thread.address());
  const ThreadRecords records(vm);
  for (const OsThread& os_thread : vm.process().threads) {
    for (const Address record : records.records_of(os_thread)) {
      if (!listed.contains(record) && is_running_java_thread(vm, fields, vm.at(record)))
        threads.push_back(vm.at(record));
    }
  }
  const std::uint64_t recovered = threads.size() - listed.size();
  const std::int64_t count = fields.static_integer("Threads::_number_of_threads");
  // The count and the list change one after the other when a thread starts or ends.
  const bool may_be_changing = count <= std::ssize(listed) + 1 && recovered <= 1;
  if (may_be_changing || !is_readable) return;
  vm.findings().add({FindingKind::bad_thread_list, Severity::corrupt,
                     fields.static_address("Threads::_number_of_threads"),
                     fmt::format("the VM counts {} but its list has {}; {} more were found from "
                                 "their registers",
                                 counted(std::max<std::int64_t>(count, 0), "Java thread"),
                                 listed.size(), recovered)});
}

/// Finds a thread's registers. A core taken from outside a container has other thread ids than the
/// VM saw, so the thread pointer comes first.
class OsThreadIndex {
 public:
  explicit OsThreadIndex(const Process& process) {
    for (const OsThread& each : process.threads) {
      if (!each.pthread.empty()) by_pthread_end_.emplace(each.pthread.end, &each);
      by_tid_.emplace(each.tid, &each);
    }
  }

  const OsThread* find(Address pthread, const ThreadRecord& record) const {
    if (const auto found = by_pthread_end_.upper_bound(pthread);
        found != by_pthread_end_.end() && found->second->pthread.contains(pthread)) {
      return found->second;
    }
    const auto found = by_tid_.find(record.tid);
    const bool fits = found != by_tid_.end() && record.stack.contains(found->second->registers.sp);
    return fits ? found->second : nullptr;
  }

 private:
  std::map<Address, const OsThread*> by_pthread_end_;
  std::unordered_map<std::int32_t, const OsThread*> by_tid_;
};

}  // namespace

ThreadList::ThreadList(const Vm& vm) {
  const Capability fields = vm.capability("thread_list");
  std::vector<StructPtr> threads;
  const bool is_readable =
      vm.findings().attempt("the list of threads", [&] { list_threads(fields, threads); });
  vm.findings().attempt("the count of threads", [&] {
    if (threads.empty() ||
        fields.static_integer("Threads::_number_of_threads") > std::ssize(threads))
      add_unlisted_threads(vm, fields, is_readable, threads);
  });

  const Member os_thread = fields.member("JavaThread::_osthread");
  const Member thread_id = fields.member("OSThread::_thread_id");
  const Member stack_base = fields.member("JavaThread::_stack_base");
  const Member stack_size = fields.member("JavaThread::_stack_size");
  const Member thread_state = fields.member("JavaThread::_thread_state");
  const Member anchor = fields.member("JavaThread::_anchor");
  const Member last_java_sp = fields.member("JavaFrameAnchor::_last_Java_sp");
  const std::int64_t blocked = fields.constant("_thread_blocked");
  const std::int64_t in_java = fields.constant("_thread_in_Java");
  const std::int64_t in_vm = fields.constant("_thread_in_vm");
  const std::int64_t is_new = fields.constant("_thread_new");
  const std::optional<Member> pthread_id =
      vm.capability("thread_registers").optional_member("OSThread::_pthread_id");
  const OsThreadIndex os_threads(vm.process());
  for (const StructPtr& thread : threads) {
    vm.findings().attempt(fmt::format("the thread at {}", thread.address()), [&] {
      const Address base = thread.pointer(stack_base);
      // An odd state is the transition out of the even one below it.
      const std::int64_t state = thread.integer(thread_state) & ~1;
      ThreadRecord& record = threads_.emplace_back(ThreadRecord{
          thread, 0, {base - thread.integer(stack_size), base}, state == in_java, state == in_vm});
      record.is_blocked = state == blocked;
      record.is_new = state == is_new;
      record.last_java_sp = thread.embedded(anchor).pointer(last_java_sp);
      if (const StructPtr os = thread.follow(os_thread)) {
        record.tid = static_cast<std::int32_t>(os.integer(thread_id));
        record.os_thread =
            os_threads.find(pthread_id ? os.pointer(*pthread_id) : Address(), record);
      }
    });
  }
}

}  // namespace vmcore::hotspot
