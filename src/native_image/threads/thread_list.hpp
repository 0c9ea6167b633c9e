#pragma once

#include <map>

#include "native_image/vm.hpp"

namespace vmcore::native_image {

struct Tlab {
  Address start;  ///< in older VMs, the first of a list of its own chunks
  Address end;
  Address top;
  Address unaligned_chunks;
};

/// The VM's record of a thread, which is the block of its thread locals.
struct IsolateThread {
  Address address;
  bool is_running = false;  ///< in Java code, or in C code that it called without saying so
  AddressRange stack;
  Address last_anchor;
  Tlab tlab;
  const OsThread* os_thread = nullptr;
};

/// The image describes its own thread locals, by name. Throws CorruptData if no thread is found.
class ThreadList {
 public:
  explicit ThreadList(const Vm& vm);

  /// The oldest first.
  const std::vector<IsolateThread>& threads() const { return threads_; }
  std::uint32_t record_bytes() const { return record_bytes_; }
  /// Of the thread locals that hold references.
  const std::vector<std::uint32_t>& reference_offsets() const { return reference_offsets_; }
  Address object_of(const IsolateThread& thread) const;
  /// The byte[] of all static fields that hold no reference.
  Address primitive_statics() const { return primitive_statics_; }

 private:
  void read_descriptions();
  std::uint32_t offset_of(std::string_view name) const;
  bool is_thread(Address candidate) const;
  std::vector<Address> chain_from(Address first) const;
  std::vector<Address> find_list();
  IsolateThread read_thread(Address address) const;

  const Vm& vm_;
  std::map<std::string, std::uint32_t, std::less<>> offsets_;
  std::vector<std::uint32_t> reference_offsets_;
  std::uint32_t record_bytes_ = 0;
  std::uint32_t isolate_offset_ = 0;
  std::uint32_t allocation_offset_ = 0;
  std::uint32_t next_offset_ = 0;
  Address primitive_statics_;
  std::vector<IsolateThread> threads_;
};

}  // namespace vmcore::native_image
