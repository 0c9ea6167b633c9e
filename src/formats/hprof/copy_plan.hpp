#pragma once

#include "formats/hprof/class_shapes.hpp"

namespace vmcore::hprof {

/// How the objects of one class become entries, worked out once.
struct CopyPlan {
  enum class Form : std::uint8_t { instance, mirror, object_array, primitive_array };

  struct Move {
    std::uint32_t from;  ///< in the object
    std::uint32_t to;    ///< among the entry's values
  };

  Form form = Form::instance;
  std::uint8_t element_type = 0;
  std::uint32_t element_bytes = 0;  ///< in the heap
  std::uint32_t fixed_bytes = 0;
  std::uint32_t value_bytes = 0;
  Address class_id;
  /// Each reads the word that ends with its field. Swapped, that word begins with the field, and
  /// later moves overwrite the rest, so fields of every width take the same three instructions.
  std::vector<Move> primitives;
  std::vector<Move> early_bytes;  ///< of a field that ends within the object's first word
  std::vector<Move> references;   ///< applied after the primitives

  bool is_array() const { return form >= Form::object_array; }
};

/// By ClassId. A class without instances gets an empty plan.
std::vector<CopyPlan> plan_copies(const Runtime& runtime, const Contents& contents,
                                  std::span<const ClassShape> shapes);

}  // namespace vmcore::hprof
