#include "hotspot/frames/inlined_access.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "hotspot/code/call_sites.hpp"

namespace vmcore::hotspot {
namespace {

/// Whether the call is one that compilers turn into such an access to memory outside the heap.
bool is_raw_access(const CallSite& call, std::optional<MemoryAccess> access) {
  const std::string& owner = call.class_name;
  const bool is_unsafe = owner.ends_with(".misc.Unsafe");
  if (!is_unsafe && !(owner.starts_with("java.nio.") && owner.ends_with("Buffer")) &&
      owner != "java.lang.foreign.MemorySegment")
    return false;
  const auto begins = [&](std::string_view verb) { return call.name.starts_with(verb); };
  if (begins("copy") || begins("getAnd") || (is_unsafe && begins("compareAnd"))) return true;
  if (begins("get")) return access != MemoryAccess::write;
  return (begins("put") || begins("set") || begins("fill")) && access != MemoryAccess::read;
}

class AccessSearch {
 public:
  AccessSearch(StackWalker& walker, std::optional<MemoryAccess> access)
      : walker_(walker), vm_(walker.vm()), calls_(vm_), access_(access) {}

  /// The shortest way to each method that has a raw access, breadth first.
  std::vector<std::vector<CallStep>> run(const MethodRecord& compiled) {
    // Past these, no compiler inlines with its default settings.
    constexpr std::size_t kDeepest = 16;
    constexpr std::size_t kMostMethods = 2048;
    std::vector<std::vector<CallStep>> ways{{{&compiled}}};
    std::vector<std::vector<CallStep>> found;
    std::unordered_set<Address> seen{compiled.address};
    for (std::size_t i = 0; i < ways.size(); ++i) {
      std::vector<CallStep> way = ways[i];
      for (const CallSite& call : calls_.of(*way.back().method)) {
        if (++work_ > kMostWork || ways.size() > kMostMethods) return {};
        way.back().bci = call.bci;
        if (is_raw_access(call, access_)) found.push_back(way);
        if (way.size() == kDeepest) continue;
        for (const MethodRecord* callee : inlinable_targets(call)) {
          if (seen.insert(callee->address).second) ways.emplace_back(way).push_back({callee});
        }
      }
    }
    return found;
  }

 private:
  static constexpr std::uint64_t kMostWork = 1U << 17;

  std::vector<const MethodRecord*> inlinable_targets(const CallSite& call) {
    constexpr std::uint64_t kLongestInlined = 325;
    std::vector<const MethodRecord*> targets;
    for (const JavaClass* each : relatives(call.class_name)) {
      if (++work_ > kMostWork) break;
      const Address found = calls_.implementation(*each, call);
      const MethodRecord* method = found ? &walker_.methods().at(found) : nullptr;
      if (method != nullptr && method->bytecodes.size() <= kLongestInlined)
        targets.push_back(method);
    }
    return targets;
  }

  /// The application's classes whose methods a call on the named class can reach.
  const std::vector<const JavaClass*>& relatives(const std::string& name) {
    if (!is_indexed_) {
      is_indexed_ = true;
      for (const JavaClass& each : vm_.classes()) {
        Findings costs_only_a_guess;
        costs_only_a_guess.attempt("a class", [&] { index(each); });
      }
    }
    return relatives_[name];
  }

  void index(const JavaClass& type) {
    if (!type.loader || type.is_array || !type.loaded) return;
    std::vector<const JavaClass*> ancestors = vm_.interfaces(type);
    for (const JavaClass* each = type.super; each != nullptr; each = each->super)
      ancestors.push_back(each);
    relatives_[type.name].push_back(&type);
    for (const JavaClass* ancestor : ancestors) {
      // A call of toString() or equals() would lead everywhere.
      if (ancestor->name != "java.lang.Object") relatives_[ancestor->name].push_back(&type);
      if (ancestor->loader) relatives_[type.name].push_back(ancestor);
    }
  }

  StackWalker& walker_;
  const Vm& vm_;
  CallSites calls_;
  std::optional<MemoryAccess> access_;
  std::map<std::string, std::vector<const JavaClass*>> relatives_;
  bool is_indexed_ = false;
  std::uint64_t work_ = 0;
};

}  // namespace

std::vector<CallStep> find_inlined_access(StackWalker& walker, const MethodRecord& compiled,
                                          std::optional<MemoryAccess> access,
                                          std::span<const CallStep> hint) {
  std::vector<std::vector<CallStep>> ways = AccessSearch(walker, access).run(compiled);
  const auto shared_calls = [&](const std::vector<CallStep>& way) {
    const auto same = [](CallStep left, CallStep right) {
      return left.method == right.method && left.bci == right.bci;
    };
    return std::ranges::mismatch(way, hint, same).in1 - way.begin();
  };
  if (ways.empty()) return {};
  const std::vector<CallStep>& best = *std::ranges::max_element(ways, {}, shared_calls);
  const bool has_rival = std::ranges::any_of(ways, [&](const std::vector<CallStep>& way) {
    return way.back().method != best.back().method && shared_calls(way) == shared_calls(best);
  });
  return has_rival ? std::vector<CallStep>() : best;
}

}  // namespace vmcore::hotspot
