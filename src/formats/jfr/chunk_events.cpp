#include "formats/jfr/chunk_events.hpp"

#include <algorithm>

#include "vmcore/base/names.hpp"

namespace vmcore::jfr {

bool matches_type(std::string_view globs, std::string_view type) {
  const std::string_view last_part = type.substr(type.find_last_of("./") + 1);
  while (!globs.empty()) {
    const std::string_view glob = globs.substr(0, globs.find_first_of(", "));
    if (matches_glob(glob, type) || matches_glob(glob, last_part)) return true;
    globs.remove_prefix(std::min(glob.size() + 1, globs.size()));
  }
  return false;
}

ChunkEvents::ChunkEvents(Chunk chunk, std::string_view globs, Findings& findings)
    : chunk_(std::move(chunk)), findings_(findings) {
  if (chunk_.schema->types.empty()) return;
  std::unordered_map<std::uint64_t, const Type*> wanted = chunk_.schema->events;
  std::erase_if(wanted, [&](const auto& each) { return !matches_type(globs, each.second->name); });
  chunk_.for_each_record(findings, [&](Record record) {
    if (record.type == kCheckpointRecord) {
      findings.attempt(
          "a checkpoint", [&] { constants_.add_checkpoint(record.body); }, "damaged_recording");
    } else if (const auto type = wanted.find(record.type); type != wanted.end()) {
      findings.attempt(
          type->second->name,
          [&] { places_.push_back({read_span(*type->second, record.body).end, record.offset}); },
          "damaged_recording");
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
        type.name, [&] { event = decoder_.decode(type, record.body); }, "damaged_recording");
  }
  return event;
}

void ChunkEvents::keep_last(std::size_t count) {
  next_ = places_.size() - std::min(count, places_.size());
}

struct EventReader::State {
  State(const std::filesystem::path& path, std::string wanted, Findings& damage)
      : globs(std::move(wanted)), findings(damage), source(path, damage), chunks(source, damage) {}

  std::string globs;
  Findings& findings;
  Source source;
  ChunkReader chunks;
  std::optional<ChunkEvents> events;
};

EventReader::EventReader(const std::filesystem::path& path, std::string globs, Findings& findings)
    : state_(std::make_unique<State>(path, std::move(globs), findings)) {}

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
