#pragma once

#include "cli/invocation.hpp"
#include "vmcore/openj9/ddr.hpp"

namespace vmcore::cli {

/// The table of a command's first argument, which is a core or OpenJ9's j9ddr.dat.
class FieldSource {
 public:
  explicit FieldSource(Invocation& call)
      : in_file_(call.has_open_dump()
                     ? std::nullopt
                     : openj9::read_ddr_file(call.arguments().front(), call.option("structs"),
                                             call.findings())),
        runtime_(in_file_ ? nullptr : &call.runtime()) {}

  bool is_core() const { return runtime_ != nullptr; }
  const FieldTable& table() const { return is_core() ? runtime_->field_table() : *in_file_; }
  const AddressSpace& memory() const { return is_core() ? runtime_->memory() : no_memory_; }

 private:
  std::optional<FieldTable> in_file_;
  const Runtime* runtime_;
  AddressSpace no_memory_;
};

}  // namespace vmcore::cli
