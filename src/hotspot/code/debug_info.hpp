#pragma once

#include <map>
#include <vector>

#include "hotspot/vm/release_formats.hpp"
#include "vmcore/base/cursor.hpp"

namespace vmcore::hotspot {

/// One method, inlined or not, at a pc of compiled code. The lists are offsets; zero is none.
struct Scope {
  std::uint32_t method_index = 0;
  int bci = 0;  ///< -1 at the method's entry
  std::uint32_t locals = 0;
  std::uint32_t operands = 0;
  std::uint32_t monitors = 0;
};

/// How compiled code describes a value.
struct ScopeValue {
  enum class Kind { location, int32, int64, float64, reference, object, marker };
  Kind kind = Kind::marker;
  /// The coded location, the constant's bits or index, or the object's id.
  std::uint64_t bits = 0;
};

/// An object that was never allocated, or a choice between several.
struct ScopeObject {
  ScopeValue mirror;
  std::vector<ScopeValue> fields;

  bool is_merge = false;
  ScopeValue selector;   ///< an index into `candidates`, or -1 for `allocated`
  ScopeValue allocated;  ///< a real object
  std::vector<ScopeValue> candidates;
};

struct ScopeMonitor {
  ScopeValue owner;
  bool eliminated = false;
};

/// Decodes the debug information of one pc from a compiled method's stream of scopes.
class DebugInfo {
 public:
  DebugInfo(Cursor stream, const ReleaseFormats& formats) : stream_(stream), formats_(formats) {}

  /// From the innermost inlined method outward.
  std::vector<Scope> scopes(std::uint32_t offset) const;
  /// The pc's list of objects must be read first, since the other lists refer to them by id.
  std::vector<ScopeValue> values(std::uint32_t offset);
  /// Outermost first.
  std::vector<ScopeMonitor> monitors(std::uint32_t offset);
  const ScopeObject& object(std::uint64_t id) const;

 private:
  std::uint32_t number(Cursor& at) const;
  std::vector<ScopeValue> read_list(Cursor& at, unsigned depth);
  ScopeValue read_value(Cursor& at, unsigned depth);
  ScopeValue read_object(Cursor& at, bool is_merge, unsigned depth);

  Cursor stream_;
  ReleaseFormats formats_;
  std::map<std::uint64_t, ScopeObject> objects_;
  std::uint64_t values_read_ = 0;
};

}  // namespace vmcore::hotspot
