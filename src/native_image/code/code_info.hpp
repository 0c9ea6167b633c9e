#pragma once

#include <functional>
#include <memory>

#include "native_image/code/code_entries.hpp"
#include "native_image/code/frame_record.hpp"
#include "native_image/image/instance_maps.hpp"
#include "vmcore/model/frame.hpp"

namespace vmcore::native_image {

/// ImageCodeInfo: what the image knows of its own machine code. Reads throw CorruptData.
class CodeInfo {
 public:
  CodeInfo(const Image& image, const Hubs& hubs, const InstanceMaps& maps);

  AddressRange range() const { return range_; }
  CodeEntry entry_at(Address pc) const { return entries().at(pc - range_.begin); }
  /// Nothing unless a call returns to `pc`, or a thread can stop there for a collection.
  std::optional<CodeEntry> call_site_at(Address pc) const;
  /// The method around any `pc`, without a line. Nothing if the image does not name it.
  std::optional<RecordedFrame> method_around(Address pc) const;
  AddressRange extent_of_method(Address pc) const;

  FrameRecord record_of(const CodeEntry& entry) const;
  std::vector<StackSlot> stack_map_of(const CodeEntry& entry) const;
  Method method_of(const RecordedFrame& frame) const;
  Address constant(std::int64_t index) const { return element(constants_, index); }

 private:
  /// Indexes of a class and a name.
  using MethodRow = std::pair<std::uint64_t, std::uint64_t>;

  CodeEntries entries() const { return {index_.cursor(), entries_.cursor()}; }
  void read_tables(Address info, std::span<const std::uint32_t> references);
  void probe_method_rows();
  void probe_format();
  Address element(const ArrayBytes& array, std::uint64_t index) const;
  std::uint64_t index_bytes(const ArrayBytes& array) const;
  /// Nothing if its indexes lead nowhere.
  std::optional<MethodRow> row_of(const RecordedFrame& frame) const;

  const Image& image_;
  const Hubs& hubs_;
  AddressRange range_;
  ArrayBytes index_;
  ArrayBytes entries_;
  ArrayBytes stack_maps_;
  ArrayBytes records_;
  ArrayBytes constants_;
  ArrayBytes classes_;
  ArrayBytes names_;
  ArrayBytes methods_;
  std::uint64_t method_row_bytes_ = 0;
  FrameFormat format_ = FrameFormat::method_table;
};

/// Innermost first, and without a place on a stack.
std::vector<Frame> frames_of(
    const FrameRecord& record,
    const std::function<std::shared_ptr<const Method>(const RecordedFrame&)>& method_of);

}  // namespace vmcore::native_image
