#include <algorithm>
#include <map>

#include "formats/jfr/chunk.hpp"
#include "formats/jfr/limits.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::jfr {
namespace {

class TypeTally {
 public:
  void add(const Chunk& chunk, Findings& findings) {
    // A chunk without metadata of its own may borrow a large one, which is gone through once.
    if (chunk.schema != schema_) {
      schema_ = chunk.schema;
      small_.fill(nullptr);
      large_.clear();
      for (const auto& [id, type] : schema_->events) row(type->name);
    }
    chunk.for_each_record(findings, [&](const Record& record) {
      if (record.type <= kCheckpointRecord) return;
      TypeCount* count = record.type < small_.size() ? small_[record.type] : nullptr;
      if (count == nullptr) count = &look_up(record.type);
      ++count->events;
      count->bytes += record.size;
    });
  }

  std::vector<TypeCount> finish(Findings& findings) const {
    std::vector<TypeCount> types;
    std::uint64_t unknown = 0;
    for (const auto& [name, count] : rows_) {
      types.push_back({name, count.events, count.bytes});
      if (name.starts_with(kUnknown)) unknown += count.events;
    }
    std::ranges::stable_sort(types, std::greater(), &TypeCount::events);
    if (unknown != 0) {
      findings.add(
          {FindingKind::unknown_event_type, Severity::note, Address(),
           fmt::format("{} of a type that the metadata does not declare can only be counted",
                       counted(unknown, "event"))});
    }
    return types;
  }

 private:
  static constexpr std::string_view kUnknown = "unknown type";

  TypeCount& row(std::string_view name) {
    if (const auto found = rows_.find(name); found != rows_.end()) return found->second;
    return rows_[std::string(rows_.size() < RecordingLimits::kTypeNames ? name : kUnknown)];
  }

  TypeCount& look_up(std::uint64_t id) {
    if (const auto found = large_.find(id); found != large_.end()) return *found->second;
    const Type* type = schema_->event(id);
    TypeCount& count = type != nullptr ? row(type->name) : row(fmt::format("{} {}", kUnknown, id));
    (id < small_.size() ? small_[id] : large_[id]) = &count;
    return count;
  }

  std::shared_ptr<const Schema> schema_;
  std::map<std::string, TypeCount, std::less<>> rows_;
  // The rows by type id. The JDK's own types have small ids, and an application's any.
  std::array<TypeCount*, 4096> small_{};
  std::unordered_map<std::uint64_t, TypeCount*> large_;
};

EventCounts count_source(Source& source, Findings& findings) {
  EventCounts counts;
  TypeTally tally;
  ChunkReader chunks(source, findings);
  while (const std::optional<Chunk> chunk = chunks.next()) {
    const ChunkHeader& header = chunk->header;
    if (counts.chunks++ == 0) counts.format = fmt::format("{}.{}", header.major, header.minor);
    if (counts.start_ns == 0) counts.start_ns = header.clock.start_ns;
    counts.duration_ns = clamped_sum(counts.duration_ns, header.duration_ns);
    tally.add(*chunk, findings);
  }
  counts.types = tally.finish(findings);
  return counts;
}

}  // namespace

bool is_recording(const std::filesystem::path& path) {
  Findings ignored;
  return as_text(Source(path, ignored).peek(kMagic.size())) == kMagic;
}

EventCounts count_events(const std::filesystem::path& path, Findings& findings) {
  Source source(path, findings);
  return count_source(source, findings);
}

EventCounts count_events(Bytes recording, Findings& findings) {
  Source source(recording, findings);
  return count_source(source, findings);
}

}  // namespace vmcore::jfr
