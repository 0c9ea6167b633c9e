#include "hotspot/threads/thread_reader.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>
#include <utility>

#include "hotspot/objects/references.hpp"
#include "hotspot/threads/monitors.hpp"
#include "hotspot/threads/stack_reader.hpp"
#include "hotspot/threads/thread_objects.hpp"
#include "hotspot/vm/virtual_threads.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore::hotspot {
namespace {

class HotspotThreads final : public ObservedThreads {
 public:
  explicit HotspotThreads(const Vm& vm)
      : vm_(vm),
        fields_(vm.capability("threads")),
        records_(vm.thread_list().begin(), vm.thread_list().end()) {}

  std::vector<JavaThread> read_platform(const StackOptions& options, const StackObserver& observe,
                                        unsigned jobs, Findings& findings) const override {
    Monitors monitors(vm_);
    std::vector<JavaThread> threads = identify_platform_threads(monitors, findings);
    for_each_stack(threads.size(), options, jobs, [&](std::size_t index, StackReader& stacks) {
      const ThreadRecord& record = records_[index];
      JavaThread& thread = threads[index];
      Findings damage;
      stacks.read_platform(record, thread, damage);
      damage.attempt("what it waits for", [&] { read_wait(record, monitors, thread); });
      if (thread.frames.empty() && thread.broken_because.empty() &&
          thread.state.ends_with("WAITING")) {
        thread.broken_because = "it waits in Java code, but has no frame anchor";
        damage.add({FindingKind::broken_stack, Severity::inconclusive, thread.address,
                    thread.broken_because});
      }
      // Between virtual threads, a carrier runs a continuation under its own name.
      if (!thread.mounted) {
        for (Frame& frame : thread.frames) frame.in_virtual_thread = false;
      }
      if (observe) observe({thread, &record, is_at_rest(record), stacks, damage});
      report_thread_damage(thread, is_at_rest(record), damage, findings);
    });
    return threads;
  }

  bool may_have_unmounted_threads() const override { return may_have_virtual_threads(vm_); }

  void read_unmounted(const StackOptions& options, const StackObserver& observe, unsigned jobs,
                      Findings& of_heap, Findings& findings) const override {
    if (!may_have_unmounted_threads()) return;
    Monitors monitors(vm_);
    Findings already_reported;
    std::unordered_set<Address> mounted;
    for (const JavaThread& carrier : identify_platform_threads(monitors, already_reported)) {
      if (carrier.mounted) mounted.insert(carrier.mounted->object);
    }
    std::vector<Address> found = find_virtual_threads(vm_, jobs, of_heap);
    std::erase_if(found, [&](Address each) { return mounted.contains(each); });

    for_each_stack(found.size(), options, jobs, [&](std::size_t index, StackReader& stacks) {
      JavaThread thread;
      Findings damage;
      stacks.forget();
      damage.attempt(fmt::format("its object at {}", found[index]), [&] {
        read_virtual(Object(vm_, found[index]), monitors, stacks, thread, damage);
      });
      const bool at_rest = !vm_.is_heap_in_doubt() && thread.state != "RUNNABLE";
      if (thread.is_virtual) observe({thread, nullptr, at_rest, stacks, damage});
      report_thread_damage(thread, at_rest, damage, findings);
    });
  }

  std::vector<JavaThread> unmounted_threads(const StackOptions& options, unsigned jobs,
                                            Findings& findings) const override {
    std::mutex mutex;
    std::deque<JavaThread> found;
    const StackObserver keep = [&](const ObservedThread& each) {
      // Its name and id stay behind, for the findings.
      std::vector<Frame> frames = std::exchange(each.thread.frames, {});
      const std::scoped_lock lock(mutex);
      found.emplace_back(each.thread).frames = std::move(frames);
    };
    read_unmounted(options, keep, jobs, findings, findings);
    // A thread is too large to be moved about by a sort.
    std::vector<std::tuple<std::int64_t, Address, JavaThread*>> order;
    order.reserve(found.size());
    for (JavaThread& each : found) order.emplace_back(each.id, each.object, &each);
    std::ranges::sort(order);
    std::vector<JavaThread> threads;
    threads.reserve(order.size());
    for (const auto& each : order) threads.push_back(std::move(*std::get<JavaThread*>(each)));
    return threads;
  }

 private:
  const ThreadObjects& objects() const { return objects_.make(vm_); }

  using InitLocks = std::unordered_map<Address, const JavaClass*>;

  const InitLocks& init_locks() const {
    return init_locks_.get([&] {
      auto locks = std::make_unique<InitLocks>();
      for (const JavaClass& each : vm_.classes()) {
        Findings costs_only_the_name;
        costs_only_the_name.attempt("a class", [&] {
          for (const Slot& slot : vm_.class_slots(each, SlotState::slots)) {
            if (slot.name == "init_lock" && slot.referent) locks->emplace(slot.referent, &each);
          }
        });
      }
      return locks;
    });
  }

  bool is_at_rest(const ThreadRecord& record) const {
    return !record.in_java && !record.in_vm && !vm_.is_heap_in_doubt();
  }

  /// Each worker reads methods and code for itself, which a few threads do not repay.
  template <class Work>
  void for_each_stack(std::size_t count, const StackOptions& options, unsigned jobs,
                      const Work& work) const {
    constexpr std::size_t kThreadsPerWorker = 256;
    std::vector<std::unique_ptr<StackReader>> readers(
        std::clamp<std::size_t>(count / kThreadsPerWorker, 1, std::max(jobs, 1U)));
    parallel_for(count, readers.size(), [&](std::size_t index, unsigned worker) {
      std::unique_ptr<StackReader>& reader = readers.at(worker);
      if (!reader) reader = std::make_unique<StackReader>(vm_, options);
      work(index, *reader);
    });
  }

  std::vector<JavaThread> identify_platform_threads(Monitors& monitors, Findings& findings) const {
    std::vector<JavaThread> threads;
    threads.reserve(records_.size());
    for (const ThreadRecord& record : records_) {
      JavaThread& thread = threads.emplace_back();
      thread.name = fmt::format("thread {}", record.tid);
      thread.tid = record.tid;
      thread.address = record.thread.address();
      thread.stack = record.stack;
      thread.os_thread = record.os_thread;
      Findings damage;
      damage.attempt("its Thread object", [&] { read_identity(record, thread, damage); });
      damage.attempt("its virtual thread", [&] { read_mounted(record, thread); });
      damage.attempt("its locks", [&] {
        monitors.add_owner(record, thread.mounted ? thread.mounted->id : thread.id);
      });
      report_thread_damage(thread, is_at_rest(record), damage, findings);
    }
    return threads;
  }

  void read_identity(const ThreadRecord& record, JavaThread& thread, Findings& damage) const {
    thread.object = RootField(fields_, "JavaThread::_threadObj").read(vm_, record.thread);
    // A thread that is attaching has none yet.
    const std::optional<Object> object = Object::at(vm_, thread.object);
    if (!object) return;
    thread.id = objects().id(*object);
    damage.attempt("its name", [&] { thread.name = objects().name(*object); });
    objects().read_status(*object, thread);
  }

  void read_mounted(const ThreadRecord& record, JavaThread& carrier) const {
    if (!fields_.has("JavaThread::_vthread")) return;
    const std::optional<Object> object =
        Object::at(vm_, RootField(fields_, "JavaThread::_vthread").read(vm_, record.thread));
    if (!object || &object->java_class() != objects().virtual_class()) return;
    MountedThread mounted{objects().name(*object), objects().id(*object), object->address(),
                          carrier.state, carrier.state_detail};
    // A running virtual thread that blocks without unmounting does so through its carrier.
    const std::optional<ThreadState> own = objects().virtual_state(*object);
    if (own && !own->detail.empty()) {
      mounted.state = own->name;
      mounted.state_detail = own->detail;
    }
    carrier.mounted = std::move(mounted);
  }

  void read_wait(const ThreadRecord& record, const Monitors& monitors, JavaThread& thread) const {
    thread.waiting_for = monitors.awaited_by(record, thread.state == "BLOCKED");
    mark_awaited_monitors(thread);
    // Only the VM makes a thread wait on a monitor while Java still calls it runnable.
    if (thread.waiting_for && thread.state == "RUNNABLE")
      name_initializer(monitors, *thread.waiting_for);
    if (!thread.waiting_for && thread.state_detail == "parking") {
      thread.waiting_for = objects().park_blocker(
          Object(vm_, thread.mounted ? thread.mounted->object : thread.object));
    }
  }

  void name_initializer(const Monitors& monitors, LockWait& wait) const {
    // The lock is an empty array of ints.
    if (wait.kind != WaitKind::object_wait || wait.type.java_class == nullptr ||
        !wait.type.java_class->is_array)
      return;
    const auto found = init_locks().find(wait.object);
    if (found == init_locks().end()) return;
    wait.initializing = found->second;
    const Member thread =
        vm_.capability("class_initializers").member("InstanceKlass::_init_thread");
    wait.owner_id = monitors.id_of_thread(vm_.at(found->second->address).pointer(thread));
  }

  /// Leaves `thread` as it is unless the virtual thread is alive.
  void read_virtual(const Object& object, const Monitors& monitors, StackReader& stacks,
                    JavaThread& thread, Findings& damage) const {
    const std::optional<ThreadState> state = objects().virtual_state(object);
    if (!state) return;
    thread.is_virtual = true;
    thread.daemon = true;
    thread.object = object.address();
    thread.id = objects().id(object);
    thread.state = state->name;
    thread.state_detail = state->detail;
    damage.attempt("its name", [&] { thread.name = objects().name(object); });
    stacks.read_unmounted(object.field("cont").address(), thread, damage);
    if (state->detail == "parking") {
      thread.waiting_for = objects().park_blocker(object);
    } else if (!state->detail.empty()) {
      thread.waiting_for = monitors.awaited_by_unmounted(object, thread.state == "BLOCKED");
      mark_awaited_monitors(thread);
      if (thread.waiting_for) name_initializer(monitors, *thread.waiting_for);
    }
  }

  const Vm& vm_;
  Capability fields_;
  std::vector<ThreadRecord> records_;
  Lazy<ThreadObjects> objects_;
  Lazy<InitLocks> init_locks_;
};

}  // namespace

std::unique_ptr<ObservedThreads> open_threads(const Vm& vm) {
  return std::make_unique<HotspotThreads>(vm);
}

}  // namespace vmcore::hotspot
