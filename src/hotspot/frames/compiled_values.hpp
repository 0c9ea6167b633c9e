#pragma once

#include <set>

#include "hotspot/code/debug_info.hpp"
#include "hotspot/frames/frame_context.hpp"

namespace vmcore::hotspot {

/// Reads the values of one compiled frame's scopes, and rebuilds its virtual objects.
class CompiledValues {
 public:
  CompiledValues(const FrameContext& context, DebugInfo& debug_info);

  /// Innermost first.
  std::vector<FrameMonitor> monitors(const Scope& scope);
  std::vector<FrameValue> locals(const Scope& scope, const MethodRecord& method);
  std::vector<FrameValue> operands(const Scope& scope);

 private:
  /// A value without the filler that precedes a long or double.
  struct Item {
    ScopeValue value;
    int slot = 0;
    std::optional<JavaKind> kind;  ///< int32 stands for any 32-bit kind; empty if it is dead
  };

  std::optional<JavaKind> stored_kind(ScopeValue value) const;
  std::vector<Item> items(const std::vector<ScopeValue>& list) const;
  /// Whether a variable of the `declared` kind can be stored like this.
  static bool fits(const Item& item, JavaKind declared);

  /// Reads a local, operand or monitor, which starts a new tree of virtual objects.
  void read_root(FrameValue& value, const Item& item, std::optional<JavaKind> declared);
  void read(FrameValue& value, const Item& item, std::optional<JavaKind> declared, unsigned depth);
  void read_location(FrameValue& value, std::uint64_t location, JavaKind kind) const;

  // In virtual_objects.cpp.
  void read_virtual_object(FrameValue& value, std::uint64_t id, unsigned depth);
  void read_merge(FrameValue& value, const ScopeObject& merge, unsigned depth);
  std::vector<const JavaField*> fields_in_stream_order(const JavaClass& java_class,
                                                       const std::vector<Item>& stored) const;
  std::vector<FrameValue> read_members(const JavaClass& java_class, const std::vector<Item>& stored,
                                       unsigned depth);

  const FrameContext& context_;
  DebugInfo& debug_info_;
  std::set<std::uint64_t> expanded_;
  std::uint64_t values_read_ = 0;
};

}  // namespace vmcore::hotspot
