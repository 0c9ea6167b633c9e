#pragma once

#include "formats/jfr/constants.hpp"

namespace vmcore::jfr {

/// When an event happened, in ticks.
struct Span {
  std::int64_t start = 0;
  std::int64_t end = 0;
};

/// Reads the fields that `type.timing` stands for.
Span read_span(const Type& type, Stream& in);

/// Turns the records of one chunk into events, with their constants resolved.
class Decoder {
 public:
  Decoder(const Chunk& chunk, const Constants& constants);

  /// Throws CorruptData for a damaged event, and for one that expands past the limits.
  Event decode(const Type& type, Stream in);
  /// Whether the chunk's limit is reached, so that no further event can be decoded.
  bool is_exhausted() const { return chunk_budget_ == 0; }

 private:
  Value field(const Field& field, Stream& in);
  Value::Content element(const Field& field, Stream& in);
  Value::Content stored(const Type& type, const Field& use, Stream& in);
  Value::Content number(const Type& type, const Field& use, Stream& in) const;
  Value::Content text(const Type& type, const Field& use, Stream& in);
  Value::Content structure(const Type& type, Stream& in);
  Value::Content constant(const Type& pool, const Field& use, std::uint64_t key, const Stream& in);
  void spend(std::uint64_t bytes, const Stream& in);

  const Chunk& chunk_;
  const Constants& constants_;
  std::unordered_map<const Constants::Entry*, Value::Content> shared_;
  std::vector<const Constants::Entry*> open_;  // those being decoded, outermost first
  unsigned depth_ = 0;
  std::int64_t ticks_ = 0;
  std::uint64_t event_budget_ = 0;
  std::uint64_t chunk_budget_;
};

/// Makes a thread, class, method, stack or loader's name of the struct stored under `key`.
Value::Content interpret(const Type& type, std::uint64_t key, const Value::Struct& stored);
/// Whether interpret() looks at the field.
bool is_interpreted(Role role, std::string_view field);

}  // namespace vmcore::jfr
