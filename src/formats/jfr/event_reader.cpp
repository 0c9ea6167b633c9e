#include <algorithm>

#include "formats/jfr/decoder.hpp"
#include "vmcore/base/names.hpp"

namespace vmcore::jfr {

/// The events of one chunk whose type matches `globs`, by the time they ended.
class ChunkEvents {
 public:
  ChunkEvents(Chunk chunk, std::string_view globs, Findings& findings);
  ChunkEvents(const ChunkEvents&) = delete;
  ChunkEvents& operator=(const ChunkEvents&) = delete;

  /// Passes over damaged events, each of which is a finding.
  std::optional<Event> next();

 private:
  struct Place {
    std::int64_t end;
    std::size_t offset;
    auto operator<=>(const Place&) const = default;
  };

  Chunk chunk_;
  Findings& findings_;
  Constants constants_{chunk_};
  Decoder decoder_{chunk_, constants_};
  std::vector<Place> places_;
  std::size_t next_ = 0;
};

ChunkEvents::ChunkEvents(Chunk chunk, std::string_view globs, Findings& findings)
    : chunk_(std::move(chunk)), findings_(findings) {
  if (chunk_.schema->types.empty()) return;
  std::unordered_map<std::uint64_t, const Type*> seen;
  const auto wanted = [&](std::uint64_t id) {
    const auto [found, is_new] = seen.try_emplace(id);
    const Type* type = is_new ? chunk_.schema->event(id) : nullptr;
    if (type != nullptr && matches_type(globs, type->name)) found->second = type;
    return found->second;
  };
  chunk_.for_each_record(findings, [&](Record record) {
    if (record.type == kCheckpointRecord) {
      findings.attempt(
          "a checkpoint", [&] { constants_.add_checkpoint(record.body); },
          FindingKind::damaged_recording);
    } else if (const Type* type = wanted(record.type)) {
      findings.attempt(
          type->name,
          [&] { places_.push_back({read_span(*type, record.body).end, record.offset}); },
          FindingKind::damaged_recording);
    }
  });
  constants_.seal();
  std::ranges::sort(places_);
}

std::optional<Event> ChunkEvents::next() {
  std::optional<Event> event;
  while (!event && next_ < places_.size() && !decoder_.is_exhausted()) {
    const Record record = chunk_.stream_at(places_[next_++].offset).record();
    const Type& type = *chunk_.schema->events.at(record.type);
    findings_.attempt(
        type.name, [&] { event = decoder_.decode(type, record.body); },
        FindingKind::damaged_recording);
  }
  return event;
}

bool matches_type(std::string_view globs, std::string_view type) {
  const std::string_view last_part = type.substr(type.find_last_of("./") + 1);
  while (!globs.empty()) {
    const std::string_view glob = globs.substr(0, globs.find_first_of(", "));
    if (matches_glob(glob, type) || matches_glob(glob, last_part)) return true;
    globs.remove_prefix(std::min(glob.size() + 1, globs.size()));
  }
  return false;
}

struct EventReader::State {
  template <class Recording>
  State(const Recording& recording, std::string wanted, Findings& damage)
      : globs(std::move(wanted)),
        findings(damage),
        source(recording, damage),
        chunks(source, damage) {}

  std::string globs;
  Findings& findings;
  Source source;
  ChunkReader chunks;
  std::optional<ChunkEvents> events;
};

EventReader::EventReader(const std::filesystem::path& path, std::string globs, Findings& findings)
    : state_(std::make_unique<State>(path, std::move(globs), findings)) {}

EventReader::EventReader(Bytes recording, std::string globs, Findings& findings)
    : state_(std::make_unique<State>(recording, std::move(globs), findings)) {}

EventReader::~EventReader() = default;

std::optional<Event> EventReader::next() {
  while (true) {
    if (state_->events) {
      if (std::optional<Event> event = state_->events->next()) return event;
    }
    state_->events.reset();
    std::optional<Chunk> chunk = state_->chunks.next();
    if (!chunk) return std::nullopt;
    state_->events.emplace(std::move(*chunk), state_->globs, state_->findings);
  }
}

}  // namespace vmcore::jfr
