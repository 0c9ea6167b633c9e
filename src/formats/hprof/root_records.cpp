#include <algorithm>
#include <map>

#include "formats/hprof/metadata.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore::hprof {
namespace {

class RootWriter {
 public:
  explicit RootWriter(Metadata& metadata) : out_(metadata) {
    for (const JavaClass& each : out_.runtime.classes()) {
      if (out_.shapes[each.id].id) class_serials_.try_emplace(each.name, serial_of(each));
    }
    out_.traces.record(Tag::trace, 3 * 4).u4(kNoTrace).u4(0).u4(0);
  }

  /// Like the VM, this shows a mounted virtual thread apart from its carrier.
  void write_thread(const JavaThread& thread) {
    if (!out_.contents.written.contains(thread.object) || threads_.contains(thread.object)) return;
    std::span<const Frame> frames = thread.frames;
    ThreadEntry entry;
    if (thread.mounted && out_.contents.written.contains(thread.mounted->object) &&
        !threads_.contains(thread.mounted->object)) {
      const std::size_t count =
          std::ranges::find(frames, false, &Frame::in_virtual_thread) - frames.begin();
      entry.mounted = write_trace(thread.mounted->object, frames.first(count));
      threads_.emplace(thread.mounted->object, ThreadEntry{entry.mounted});
      frames = frames.subspan(count);
    }
    entry.own = write_trace(thread.object, frames);
    threads_.emplace(thread.object, entry);
  }

  /// Like the VM, this marks only the boot loader's classes. The others hang from their loaders.
  void write_sticky_classes() {
    for (const JavaClass& each : out_.runtime.classes()) {
      const Address id = out_.shapes[each.id].id;
      if (id && !each.loader && !each.is_array && !each.hidden) add(Entry::sticky_class, id);
    }
  }

  void write_root(const Root& root) {
    if (root.strength != Strength::strong || root.kind == RootKind::system_class) return;
    if (!out_.contents.written.contains(root.object)) return note_lost(root);
    const auto thread = threads_.find(root.thread);
    if (root.kind == RootKind::jni_global) {
      add(Entry::jni_global, root.object, kIdBytes).id(root.slot);
    } else if (root.kind == RootKind::monitor) {
      add(Entry::monitor, root.object);
    } else if (thread == threads_.end()) {
      add(Entry::unknown_root, root.object);
    } else if (root.kind == RootKind::thread || root.kind == RootKind::vm) {
      if (root.object != root.thread)
        add(Entry::thread_block, root.object, 4).u4(thread->second.own.serial);
    } else {
      constexpr std::uint32_t kNoFrame = UINT32_MAX;
      const auto& [own, mounted] = thread->second;
      const bool is_mounted = root.frame.value_or(kNoFrame) < mounted.frames;
      const std::uint32_t frame = root.frame.value_or(kNoFrame) - (is_mounted ? 0 : mounted.frames);
      const Trace& trace = is_mounted ? mounted : own;
      add(root.kind == RootKind::jni_local ? Entry::jni_local : Entry::java_frame, root.object,
          4 + 4)
          .u4(trace.serial)
          .u4(frame < trace.frames ? frame : kNoFrame);
    }
  }

 private:
  struct Trace {
    std::uint32_t serial = 0;  ///< of its thread
    std::uint32_t frames = 0;
  };
  struct ThreadEntry {
    Trace own;
    Trace mounted;  ///< whose frames come first in the numbering of roots
  };

  Trace write_trace(Address thread, std::span<const Frame> frames) {
    const Trace written{static_cast<std::uint32_t>(++out_.counts.threads),
                        static_cast<std::uint32_t>(frames.size())};
    const std::uint32_t trace_serial = kNoTrace + written.serial;
    BigEndianWriter trace = out_.traces.record(Tag::trace, kIdBytes * written.frames + 4 + 4 + 4);
    trace.u4(trace_serial).u4(written.serial).u4(written.frames);
    for (const Frame& frame : frames) trace.u8(id_of(frame));
    add(Entry::thread, thread, 4 + 4).u4(written.serial).u4(trace_serial);
    return written;
  }

  BigEndianWriter add(Entry tag, Address object, std::uint64_t more_bytes = 0) {
    ++out_.counts.roots;
    return out_.segments.entry(tag, kIdBytes + more_bytes).id(object);
  }

  void note_lost(const Root& root) const {
    if (root.conservative || out_.contents.has_gaps || !out_.contents.is_dangling(root.object))
      return;
    out_.findings.add({FindingKind::bad_reference, Severity::inconclusive, root.slot,
                       fmt::format("a {} root refers to {}, where no object is; it is left out",
                                   name_of(root.kind), root.object)});
  }

  /// Equal frames share a record, as there may be a million threads.
  std::uint64_t id_of(const Frame& frame) {
    constexpr std::int32_t kUnknownLine = -1;
    constexpr std::int32_t kNativeLine = -3;
    const std::int32_t line =
        frame.kind == FrameKind::native_method ? kNativeLine : frame.line.value_or(kUnknownLine);
    // A frame must name a class of the file. Where damage took its own, the method says which.
    const auto known = class_serials_.find(frame.method().class_name);
    const bool is_known = known != class_serials_.end();
    const std::uint32_t serial = is_known ? known->second : class_serials_["java.lang.Object"];
    const std::uint64_t method = out_.names.id_of(
        is_known ? frame.method().name : frame.method().class_name + "." + frame.method().name);
    const std::uint64_t signature = out_.names.id_of(frame.method().descriptor);
    const auto [entry, is_new] =
        frames_.try_emplace({serial, method, signature, line}, frames_.size() + 1);
    if (is_new) {
      const std::uint64_t file =
          out_.names.id_of(frame.method().file.empty() ? "Unknown Source" : frame.method().file);
      out_.frames.record(Tag::frame, 4 * kIdBytes + 4 + 4)
          .u8(entry->second)
          .u8(method)
          .u8(signature)
          .u8(file)
          .u4(serial)
          .u4(line);
    }
    return entry->second;
  }

  Metadata& out_;
  std::unordered_map<std::string_view, std::uint32_t> class_serials_;
  std::unordered_map<Address, ThreadEntry> threads_;
  std::map<std::tuple<std::uint32_t, std::uint64_t, std::uint64_t, std::int32_t>, std::uint64_t>
      frames_;
};

}  // namespace

void write_threads_and_roots(Metadata& metadata, std::span<const Root> roots) {
  Findings& findings = metadata.findings;
  const unsigned jobs = metadata.options.jobs;
  RootWriter writer(metadata);
  findings.attempt("the threads", [&] {
    const ThreadReader& threads = metadata.runtime.threads();
    for (const JavaThread& each : threads.platform_threads({}, jobs, findings))
      writer.write_thread(each);
    // Looking for them costs a walk of the heap.
    if (std::ranges::find(roots, RootKind::virtual_thread, &Root::kind) == roots.end()) return;
    for (const JavaThread& each : threads.unmounted_threads({}, jobs, findings))
      writer.write_thread(each);
  });
  for (const Root& root : roots) writer.write_root(root);
  writer.write_sticky_classes();
}

}  // namespace vmcore::hprof
