#pragma once

#include <memory>
#include <optional>
#include <string>

#include "vmcore/base/log.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore::native_image {

/// Nothing unless the process holds a GraalVM native image.
std::optional<VmInfo> recognize(const Process& process);

/// Opens the image that recognize() found, or throws InputError. `class_path` lists the jars and
/// folders from which field names may be inferred. `findings` and `process` must outlive the
/// result.
std::unique_ptr<Runtime> open(const Process& process, const std::string& class_path,
                              Findings& findings, const Log& log = {});

}  // namespace vmcore::native_image
