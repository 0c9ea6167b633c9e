#include "hotspot/roots/jni_handles.hpp"

#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/references.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

class JniHandleReader {
 public:
  explicit JniHandleReader(const Vm& vm) : vm_(vm), fields_(vm.capability("jni_handles")) {}

  void read_globals(std::string_view key, std::string_view kind) {
    const StructPtr holder = fields_.static_pointer(key);
    if (!holder) return;
    fields_.has("OopStorage") ? read_storage(holder, kind) : read_blocks(holder, kind);
  }

  /// Each native call and each PushLocalFrame starts a chain, which links to the one before.
  void read_locals(const StructPtr& thread) {
    for (StructPtr chain = thread.follow(fields_.member("JavaThread::_active_handles")); chain;
         chain = chain.follow(fields_.member("JNIHandleBlock::_pop_frame_link"))) {
      read_blocks(chain, "JNI local");
    }
  }

  std::vector<Handle> take() { return std::move(handles_); }

 private:
  void add(std::string_view kind, Address slot) {
    if (const Address referent = vm_.references().in_root_slot(slot))
      handles_.push_back({kind, slot, referent});
  }

  void read_blocks(StructPtr block, std::string_view kind) {
    const auto capacity =
        static_cast<std::uint64_t>(fields_.constant("JNIHandleBlock::block_size_in_oops"));
    const Member top = fields_.member("JNIHandleBlock::_top");
    for (; guard_.visit(block.address());
         block = block.follow(fields_.member("JNIHandleBlock::_next"))) {
      const std::uint64_t used =
          checked_count(block.integer(top), std::min(capacity, Limits::kNameBytes), block.address(),
                        "the number of handles");
      const Address slots = block.address_of(fields_.member("JNIHandleBlock::_handles"));
      for (Address slot = slots; slot < slots + used * kWord; slot += kWord) {
        // A free slot links to another slot, with a tag in later releases.
        const Address stored = vm_.memory().pointer(slot);
        if ((stored.value() & 1) == 0 &&
            (vm_.is_in_heap(stored) || vm_.memory().segment_at(stored) == nullptr)) {
          add(kind, slot);
        }
      }
      if (used < capacity) break;
    }
  }

  void read_storage(const StructPtr& storage, std::string_view kind) {
    constexpr unsigned kSlotsInBlock = 64;
    const auto word = [&](const StructPtr& owner, std::string_view key) {
      return owner.integer(fields_.member(key));
    };
    // The name vouches for the supplied offsets.
    if (vm_.memory()
            .c_string(storage.pointer(fields_.member("OopStorage::_name")), Limits::kNameBytes)
            .find("JNI") == std::string::npos) {
      throw InputError(
          "missing_field",
          "this VM's OopStorage has an unknown layout; give its offsets in a --structs file");
    }
    const StructPtr active = storage.follow(fields_.member("OopStorage::_active_array"));
    const std::uint64_t blocks =
        checked_count(word(active, "OopStorage::ActiveArray::_block_count"), Limits::kHandleBlocks,
                      active.address(), "the number of handle blocks");
    for (std::uint64_t i = 0; i < blocks; ++i) {
      const StructPtr block =
          active.embedded(fields_.member("OopStorage::ActiveArray::_blocks")).follow_element(i);
      guard_.visit(block.address());
      const auto allocated =
          static_cast<std::uint64_t>(word(block, "OopStorage::Block::_allocated_bitmask"));
      for (unsigned slot = 0; slot < kSlotsInBlock; ++slot) {
        if ((allocated >> slot & 1) != 0) add(kind, block.address() + slot * kWord);
      }
    }
  }

  const Vm& vm_;
  Capability fields_;
  ChainGuard guard_{"a list of handle blocks", Limits::kHandleBlocks};
  std::vector<Handle> handles_;
};

}  // namespace

std::vector<Handle> read_jni_handles(const Vm& vm, Findings& findings) {
  JniHandleReader reader(vm);
  findings.attempt("the JNI global references",
                   [&] { reader.read_globals("JNIHandles::_global_handles", "JNI global"); });
  findings.attempt("the JNI weak references", [&] {
    reader.read_globals("JNIHandles::_weak_global_handles", "JNI weak global");
  });
  // A concurrent collector mends a thread's handles only when it next runs.
  if (find_collector(vm).moving != Moving::only_in_pauses) return reader.take();
  for (const ThreadRecord& record : vm.thread_list()) {
    // A thread that runs Java or VM code may be between raising a block's top and filling the slot.
    if (record.in_java || record.in_vm) continue;
    findings.attempt(fmt::format("the JNI local references of thread {}", record.tid),
                     [&] { reader.read_locals(record.thread); });
  }
  return reader.take();
}

}  // namespace vmcore::hotspot
