#pragma once

#include <unordered_map>

#include "hotspot/jfr/recorder.hpp"

namespace vmcore::hotspot {

/// Classes and methods by the ids that events name them with.
class TracedClasses {
 public:
  explicit TracedClasses(const Vm& vm);

  std::optional<FlightRecorder::Class> java_class(std::uint64_t id) const;
  std::optional<FlightRecorder::Method> method(std::uint64_t id);

 private:
  std::uint64_t id_of(const JavaClass& java_class) const;
  const std::unordered_map<std::uint16_t, Address>& methods_of(const JavaClass& holder);

  const Vm& vm_;
  Capability fields_;
  Capability method_fields_;
  std::uint64_t id_offset_ = 0;
  std::unordered_map<std::uint64_t, const JavaClass*> classes_;
  std::unordered_map<ClassId, std::unordered_map<std::uint16_t, Address>> methods_;
};

/// The live Java threads by those ids.
std::unordered_map<std::uint64_t, FlightRecorder::Thread> traced_threads(const Vm& vm);

}  // namespace vmcore::hotspot
