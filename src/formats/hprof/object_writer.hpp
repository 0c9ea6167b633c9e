#pragma once

#include "formats/hprof/copy_plan.hpp"
#include "formats/hprof/records.hpp"
#include "model/reference_decoder.hpp"
#include "vmcore/memory/memory_window.hpp"

namespace vmcore {
class ObjectLinks;
}

namespace vmcore::hprof {

/// Some elements of a large array, which has a segment to itself.
struct ArraySlice {
  HeapObject array;
  std::uint32_t length = 0;  ///< of the whole array, in the file
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  Address start;
};

/// How many of an array's elements fit in a segment.
std::uint32_t fitting_length(const CopyPlan& plan, std::uint32_t length,
                             std::uint32_t segment_bytes);

/// References that lead to no object, and were written as null.
struct Dangling {
  std::uint64_t count = 0;
  std::vector<Address> holders;  ///< up to Limits::kSuspects
};

/// One thread's way from objects to entries. A result is valid until the next call.
class alignas(64) ObjectWriter {
 public:
  ObjectWriter(const Runtime& runtime, const Contents& contents, std::span<const CopyPlan> plans,
               const HprofOptions& options, Findings& findings);

  /// The objects that start in `range`, but for large arrays and the mirrors of classes.
  std::string_view write(AddressRange range);
  std::string_view write(const ArraySlice& slice);

  const Dangling& dangling() const { return dangling_; }

 private:
  template <class Stored>
  void write_listed();
  template <class Stored>
  void write_instance(Address object, const CopyPlan& plan);
  template <class Stored>
  void write_small_array(Address array, const CopyPlan& plan);
  template <class Stored>
  void write_unusual_array(Address array, const CopyPlan& plan);
  template <class Stored>
  void write_elements(Address array, const CopyPlan& plan, Address start,
                      const std::uint8_t* elements, std::uint64_t count, BigEndianWriter out);
  template <class Stored>
  Address target_at(const std::uint8_t* bytes, Address holder, std::uint64_t offset);
  void note_missing_target(Address target, Address holder);

  /// Valid until the next call. What the core lacks reads as zeros, with a finding.
  const std::uint8_t* bytes_of(Address address, std::uint64_t size) {
    const std::uint8_t* bytes = memory_.find(address, size);
    return bytes != nullptr ? bytes : gather(address, size);
  }
  const std::uint8_t* gather(Address address, std::uint64_t size);

  const Runtime& runtime_;
  const Contents& contents_;
  ObjectStarts::View written_;
  std::span<const CopyPlan> plans_;
  const HprofOptions& options_;
  Findings& findings_;
  ReferenceDecoder decoder_;
  MemoryWindow memory_;
  RecordBuffer records_;
  std::vector<Address> listed_;
  std::vector<ClassId> classes_;
  std::vector<std::uint8_t> gathered_;
  Dangling dangling_;
};

}  // namespace vmcore::hprof
