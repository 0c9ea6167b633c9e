#pragma once

#include "vmcore/model/runtime.hpp"
#include "vmcore/report/writers/json_writer.hpp"

namespace vmcore::report {

/// The member `name`: an object of the settings' values.
void write_settings(JsonWriter& json, std::string_view name, const std::vector<Setting>& settings);

}  // namespace vmcore::report
