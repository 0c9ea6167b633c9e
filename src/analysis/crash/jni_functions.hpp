#pragma once

#include <string>
#include <vector>

namespace vmcore {

/// Each is the letter that stands for it in JniFunction::parameters.
enum class JniParameter : char {
  object = 'o',
  object_or_null = 'n',
  java_class = 'c',
  string = 's',
  array = 'a',
  method_id = 'm',
  field_id = 'f',
  text = 't',
  buffer = 'b',
  other = '-',
};

struct JniFunction {
  std::string name;             ///< empty for a reserved entry
  std::string_view parameters;  ///< those after the JNIEnv
};

/// In the order of JNINativeInterface.
std::vector<JniFunction> list_jni_functions();

}  // namespace vmcore
