#include "openj9/threads/thread_list.hpp"

#include <unordered_map>

#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {
namespace {

ThreadRecord read_record(const Capability& fields, const StructPtr& thread) {
  ThreadRecord record{thread};
  if (const StructPtr own = thread.follow(fields.member("J9VMThread::osThread")))
    record.tid = static_cast<std::int32_t>(own.integer(fields.member("J9AbstractThread::tid")));
  if (const StructPtr omr = thread.follow(fields.member("J9VMThread::omrVMThread")))
    record.vm_state = omr.integer(fields.member("OMR_VMThread::vmState"));
  record.is_collecting = (record.vm_state & fields.constant("J9VMThread::J9VMSTATE_MAJOR")) ==
                         fields.constant("J9VMThread::J9VMSTATE_GC");
  // A thread in a JNI method keeps its access to the VM until another asks for it.
  const std::optional<Member> in_native = fields.optional_member("J9VMThread::inNative");
  record.is_running = (thread.integer(fields.member("J9VMThread::publicFlags")) &
                       fields.constant("J9Consts::J9_PUBLIC_FLAGS_VM_ACCESS")) != 0 &&
                      (!in_native || thread.integer(*in_native) == 0);
  return record;
}

}  // namespace

std::vector<ThreadRecord> read_thread_list(const Vm& vm) {
  std::vector<ThreadRecord> records;
  const Capability fields = vm.capability("thread_list");
  const StructPtr first = vm.java_vm().follow(fields.member("J9JavaVM::mainThread"));
  vm.findings().attempt("the list of threads", [&] {
    ChainGuard guard("the list of threads", Limits::kThreads);
    for (StructPtr each = first; guard.visit(each.address());) {
      if (each.pointer(fields.member("J9VMThread::javaVM")) != vm.java_vm().address())
        throw CorruptData(each.address(), fmt::format("no thread is at {}", each.address()));
      vm.findings().attempt("a thread", [&] { records.push_back(read_record(fields, each)); });
      each = each.follow(fields.member("J9VMThread::linkNext"));
      if (each.address() == first.address()) return;
    }
    throw CorruptData(first.address(), "the ring of threads is not closed");
  });
  std::unordered_map<std::int32_t, const OsThread*> by_tid;
  for (const OsThread& each : vm.process().threads) by_tid.emplace(each.tid, &each);
  for (ThreadRecord& record : records) {
    if (auto found = by_tid.extract(record.tid)) record.os_thread = found.mapped();
  }
  return records;
}

bool are_threads_stopped(const Vm& vm) {
  const Capability fields = vm.capability("thread_list");
  return vm.java_vm().integer(fields.member("J9JavaVM::exclusiveAccessState")) ==
         fields.constant("J9Consts::J9_XACCESS_EXCLUSIVE");
}

}  // namespace vmcore::openj9
