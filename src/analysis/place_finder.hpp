#pragma once

#include "vmcore/analysis/whatis.hpp"
#include "vmcore/elf/native_code.hpp"
#include "vmcore/model/parts/code_reader.hpp"
#include "vmcore/model/parts/jni_reader.hpp"

namespace vmcore {

/// Says what addresses are. Not to be shared between threads.
class PlaceFinder {
 public:
  /// `runtime` is null for a process whose VM cannot be read. If `threads` is empty, they are read
  /// when a name is needed.
  PlaceFinder(const Process& process, const Runtime* runtime, std::span<const JavaThread> threads,
              Findings& findings);

  Place find(Address address);
  /// For a word of unknown type, which may also be a compressed pointer. Nothing for a mere number.
  std::optional<Place> meaning_of(std::uint64_t word);

 private:
  bool has(Part part) const { return runtime_ != nullptr && runtime_->has(part); }
  std::string name_thread(Address record);
  std::optional<Place> compressed_pointer(std::uint64_t word) const;

  // Each returns whether it has filled in `place`.
  bool in_generated_code(Place& place);
  bool in_running_bytecodes(Place& place) const;
  bool in_vm_area(Place& place);
  bool in_jni_handles(Place& place);
  bool in_module(Place& place) const;

  const Process& process_;
  const Runtime* runtime_;
  std::span<const JavaThread> threads_;
  Findings& findings_;
  elf::NativeCode native_code_;
  std::vector<JavaThread> own_threads_;
  std::unique_ptr<CodeReader> generated_code_;
  std::unique_ptr<JniReader> jni_;
  unsigned heap_walks_ = 0;
};

}  // namespace vmcore
